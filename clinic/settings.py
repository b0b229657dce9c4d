"""Settings. With none of the variables in docs/operation.md set, all lives in one folder."""

import os
from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from clinic.data_folder import data_folder, database_file, secret_key

# Days run side by side, and threads within their small matrix products only get in the way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
DATA = data_folder()

DEBUG = False
SECRET_KEY = env.str("HOMEGAIT_SECRET_KEY", "") or secret_key(DATA)

SITE_URL = env.str("HOMEGAIT_URL", "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname:
    raise ImproperlyConfigured("HOMEGAIT_URL must be an address, like https://gait.example.org")
ALLOWED_HOSTS = [_site.hostname, "127.0.0.1", "localhost", *env.list("HOMEGAIT_HOSTS", default=[])]

# The site speaks plain HTTP. So an https address means that a proxy stands before it, and that
# nobody else can reach it to forge the proxy's headers.
BEHIND_PROXY = _site.scheme == "https"
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/$", "^metrics$"]  # asked from beside the site
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    CSRF_TRUSTED_ORIGINS = [f"https://{_site.netloc}"]

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": database_file(DATA),
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 120,
            },
        }
    }

MEDIA_ROOT = DATA / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "clinic.storage.WholeFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if env.str("HOMEGAIT_S3_BUCKET", ""):
    # With one of these missing, boto3 would look for Amazon and its credentials instead.
    _names = {"bucket_name": "BUCKET", "endpoint_url": "URL"}
    _names |= {"access_key": "ACCESS_KEY", "secret_key": "SECRET_KEY"}
    _bucket = {option: env.str(f"HOMEGAIT_S3_{name}", "") for option, name in _names.items()}
    if _unset := [f"HOMEGAIT_S3_{_names[option]}" for option in _names if not _bucket[option]]:
        raise ImproperlyConfigured(f"HOMEGAIT_S3_BUCKET also needs {', '.join(_unset)}.")
    _bucket["region_name"] = env.str("HOMEGAIT_S3_REGION", "") or "us-east-1"
    STORAGES["default"] = {"BACKEND": "clinic.s3.BucketStorage", "OPTIONS": _bucket}

INSTALLED_APPS = [
    "django_otp",  # first, so that clinic can take its pages out of the admin
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "clinic",
    "clinic.admin_site.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular_sidecar",  # only static files
]
MIDDLEWARE = [
    *["clinic.web.proxy.use_forwarded_address"] * BEHIND_PROXY,
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "clinic.web.request_log.log_requests",
    "clinic.web.limits.limit_size",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "clinic.web.sessions.Gate",
    "clinic.acting.remember_request",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],  # Plotly styles its drawings inline
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
ROOT_URLCONF = "clinic.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package, and a checkout beside it.
        "DIRS": [] if (PACKAGE / "templates").is_dir() else [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["clinic.templatetags.figures", "clinic.templatetags.links"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(distribution("plotly").locate_file("plotly/package_data")))]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "clinic.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_REDIRECT_URL = "participants"
LOGOUT_REDIRECT_URL = "login"
SESSION_COOKIE_AGE = 60 * env.int("HOMEGAIT_IDLE_MINUTES", 30)  # clinic.web.sessions renews it
SESSION_EXPIRE_AT_BROWSER_CLOSE = True  # so the cookie needs no renewing
PASSWORD_RESET_TIMEOUT = 3600
OTP_TOTP_ISSUER = "homegait"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["username"]  # a whole hospital may share one address
SILENCED_SYSTEM_CHECKS = ["axes.W006"]  # which asks for the address too
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "clinic/account/locked.html"
AXES_DISABLE_ACCESS_LOG = True  # the audit trail has it
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

API_REQUESTS_A_MINUTE = env.int("HOMEGAIT_API_RATE", 600)
REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "clinic.api.schema.Schema",
    "EXCEPTION_HANDLER": "clinic.api.errors.explain",
    "UNICODE_JSON": False,  # an error may quote half a character, which UTF-8 cannot hold
    "URL_FORMAT_OVERRIDE": None,  # format names an export's format
}
SPECTACULAR_SETTINGS = {
    "TITLE": "homegait",
    "VERSION": "1",
    "DESCRIPTION": "Research software, not a medical device. An estimate is not a diagnosis."
    " Null means not measured. Make a token on a study's API page, and give it to Authorize.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SCHEMA_COERCE_PATH_PK_SUFFIX": True,
    "COMPONENT_SPLIT_REQUEST": True,
}

SENDS_EMAIL = bool(env.str("HOMEGAIT_EMAIL_URL", ""))
_mail = env.email_url_config(env.str("HOMEGAIT_EMAIL_URL", "") or "dummymail://")
_smtp = {
    "host": _mail["EMAIL_HOST"],
    "port": _mail["EMAIL_PORT"],
    "username": _mail["EMAIL_HOST_USER"],
    "password": _mail["EMAIL_HOST_PASSWORD"],
    "use_tls": _mail.get("EMAIL_USE_TLS"),
    "use_ssl": _mail.get("EMAIL_USE_SSL"),
    "timeout": 30,
}
_files = {"file_path": _mail["EMAIL_FILE_PATH"]} if _mail["EMAIL_FILE_PATH"] else {}
MAILERS = {
    "default": {"BACKEND": _mail["EMAIL_BACKEND"], "OPTIONS": _smtp if _smtp["host"] else _files}
}
if not SENDS_EMAIL:
    SILENCED_SYSTEM_CHECKS.append("mail.E001")  # which asks for a mail server
DEFAULT_FROM_EMAIL = env.str("HOMEGAIT_EMAIL_FROM", "homegait@localhost")
OPERATOR_EMAILS = env.list("HOMEGAIT_OPERATOR_EMAIL", default=[])
METRICS_TOKEN = env.str("HOMEGAIT_METRICS_TOKEN", "")

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING_CONFIG = "clinic.logs.configure"
_console = {"handlers": ["console"], "propagate": False}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "loggers": {
        # With debug off, Django would only mail its errors, to nobody.
        "django": {**_console, "level": "ERROR"},
        "axes": {**_console, "level": "ERROR"},
        "py.warnings": _console,
        "clinic": {"level": "INFO"},  # for a worker's log, or `nightly -v 2`
        "clinic.web.request_log": {**_console, "level": "INFO" if BEHIND_PROXY else "ERROR"},
    },
}
