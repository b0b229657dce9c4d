"""What is out of date, and the stages that bring it up to date."""
