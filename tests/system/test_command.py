import stat


def test_first_command_makes_a_private_database_and_key(install):
    one, other = install(DJANGO_SUPERUSER_PASSWORD="a long password"), install()
    one.run("createsuperuser", "--noinput", "--username=admin", "--email=admin@example.org")
    assert other.run("nightly") == "Nothing was out of date.\n"
    assert (one.data / "secret_key").read_text() != (other.data / "secret_key").read_text()
    for path in (one.data, one.data / "secret_key", one.data / "homegait.sqlite3"):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077
    assert "False" in one.run(
        "shell", "-c", "from django.conf import settings as s; print(s.DEBUG)"
    )


def test_help_stores_nothing(install):
    site = install()
    assert "import_study" in site.run("--help")
    assert not site.data.exists()


def test_bad_input_gets_a_message_and_no_traceback(install):
    site = install()
    assert "study.toml: could not be read" in site.run("import_study", ".", status=1)
    site.env["HOMEGAIT_DATA"] = str(site.data / "secret_key")
    assert "data folder" in site.run("nightly", status=1)


def test_migrations_match_the_models(install):
    assert "No changes" in install().run("makemigrations", "--check", "--dry-run")
