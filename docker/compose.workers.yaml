# Opens the database and the broker to workers on other machines. Neither encrypts its traffic.
services:
  postgres:
    ports: ["${PRIVATE_ADDRESS:?give this machine's address on a private network}:5432:5432"]
  redis:
    ports: ["${PRIVATE_ADDRESS}:6379:6379"]
  prepare:
    environment:
      HOMEGAIT_S3_BUCKET: ${HOMEGAIT_S3_BUCKET:?other machines cannot reach files on this one}
