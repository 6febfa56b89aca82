"""Settings come from the environment, then from PHARMABOT_HOME/.env; see docs/settings.md."""

from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from pharmacy.project.home import open_home, stored_secret
from pharmacy.project.navigation import UNFOLD as UNFOLD

HOME = open_home()
env = environ.Env()
if (HOME / ".env").exists():
    env.read_env(HOME / ".env", encoding="utf-8-sig")

# A wheel carries these folders inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret(HOME, "signing", size=48)
ENCRYPTION_KEYS = env.list("ENCRYPTION_KEYS", default=[])
ENCRYPTION_KEY_FILE = HOME / "secrets" / "encryption"
if not ENCRYPTION_KEYS:
    stored_secret(HOME, ENCRYPTION_KEY_FILE.name)

PUBLIC_URL = env.str("PUBLIC_URL", "").rstrip("/")
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

if PUBLIC_URL.startswith("https://"):  # middleware.py exempts plain loopback from all of this
    SECURE_PROXY_SSL_HEADER = ("pharmabot.scheme", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
try:
    TRUSTED_PROXIES = [ip_network(each.strip()) for each in env.list("TRUSTED_PROXIES", default=[])]
except ValueError as error:
    raise ImproperlyConfigured(f"TRUSTED_PROXIES: {error}") from None

# `serve` sets these two for itself and its children; they only matter to the simulated carrier.
LOCAL_URL = env.str("LOCAL_URL", "")
SIMULATOR_URL = env.str("SIMULATOR_URL", "")
SIMULATOR_SPEED = env.float("SIMULATOR_SPEED", 1.0)
SIMULATOR_USES_VENDORS = env.bool("SIMULATOR_USES_VENDORS", False)


def _section(prefix: str, **names: str) -> dict[str, Any]:
    """The variables that are set, by argument name; each adapter has its own defaults."""
    values = {name: env.str(f"{prefix}_{suffix}", "") for name, suffix in names.items()}
    return {name: value for name, value in values.items() if value}


def _chosen(variable: str, **sections: object) -> list[str]:
    """The vendors named in a variable, else every one that has a key."""
    named = [name.strip().lower() for name in env.list(variable, default=[])]
    return named or [name for name, has_key in sections.items() if has_key]


TWILIO = _section(
    "TWILIO",
    account_sid="ACCOUNT_SID",
    auth_token="AUTH_TOKEN",
    from_number="FROM_NUMBER",
    base_url="BASE_URL",
)
EXOTEL_ACCOUNT = _section(
    "EXOTEL", sid="ACCOUNT_SID", api_key="API_KEY", api_token="API_TOKEN", base_url="BASE_URL"
)
EXOTEL_CALLS = _section("EXOTEL", caller_id="CALLER_ID", flow_id="FLOW_ID")
EXOTEL_SMS = _section("EXOTEL", sender="SMS_SENDER", entity_id="DLT_ENTITY_ID")
EXOTEL_DLT_TEMPLATES = env.dict("EXOTEL_DLT_TEMPLATES", default={})  # purpose=id,purpose=id
SMS_ROUTE = env.str("SMS_ROUTE", "").strip().lower() or "record"
WHATSAPP_NUMBER = env.str("WHATSAPP_NUMBER", "").strip()
WHATSAPP_TEMPLATES = env.dict("WHATSAPP_TEMPLATES", default={})  # purpose=HX…,purpose=HX…
TELEGRAM = _section("TELEGRAM", token="BOT_TOKEN", base_url="BASE_URL")
_mail = env.email_url_config(env.str("EMAIL_URL", "") or "smtp://")
MAILERS = {
    "default": {
        "OPTIONS": {
            "host": _mail["EMAIL_HOST"] or "",
            "port": _mail["EMAIL_PORT"],
            "username": _mail["EMAIL_HOST_USER"],
            "password": _mail["EMAIL_HOST_PASSWORD"],
            "use_tls": _mail.get("EMAIL_USE_TLS"),
            "use_ssl": _mail.get("EMAIL_USE_SSL"),
            "timeout": 10,
        }
    }
}
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "")
GOOGLE = _section(
    "GOOGLE",
    credentials_file="APPLICATION_CREDENTIALS",
    project="PROJECT",
    region="SPEECH_REGION",
    model="SPEECH_MODEL",
    speaker="VOICE",
    recogniser_endpoint="SPEECH_ENDPOINT",
    voice_endpoint="VOICE_ENDPOINT",
)
GOOGLE_ALSO_ENGLISH = env.bool("GOOGLE_ALSO_ENGLISH", False)
SARVAM = _section(
    "SARVAM",
    key="API_KEY",
    recogniser_model="SPEECH_MODEL",
    voice_model="VOICE_MODEL",
    speaker="VOICE",
    chat_model="MODEL",
    endpoint="BASE_URL",
)
OPENAI = _section("OPENAI", key="API_KEY", model="MODEL", endpoint="BASE_URL")
CLAUDE = _section("CLAUDE", key="API_KEY", model="MODEL", endpoint="BASE_URL")

_TWILIO_RINGS = TWILIO.get("from_number") if WHATSAPP_NUMBER else TWILIO  # or it is only for chats
CARRIER = [*_chosen("CARRIER", exotel=EXOTEL_ACCOUNT, twilio=_TWILIO_RINGS), "simulated"][0]
RECOGNISERS = _chosen(
    "RECOGNISERS", google=GOOGLE.get("credentials_file"), sarvam=SARVAM.get("key")
)
VOICES = _chosen("VOICES", google=GOOGLE.get("credentials_file"), sarvam=SARVAM.get("key"))
MODELS = _chosen(
    "MODELS", openai=OPENAI.get("key"), sarvam=SARVAM.get("key"), claude=CLAUDE.get("key")
)

INSTALLED_APPS = [
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.simple_history",
    # The URL module discovers the admin, so commands start without importing it.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_q",
    "simple_history",
    "pharmacy.project",
    "pharmacy",
    "calls",
]
MIDDLEWARE = [
    "pharmacy.project.middleware.BeforeSecurity",
    "django.middleware.security.SecurityMiddleware",
    "pharmacy.project.middleware.AfterSecurity",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "simple_history.middleware.HistoryRequestMiddleware",
    "pharmacy.privacy.access.AccessLogMiddleware",
    "pharmacy.project.middleware.WrongKeyPage",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "pharmacy.project.urls"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_COOLOFF_MESSAGE = "Too many wrong passwords. Try again in 15 minutes."
# Never by address alone: the whole shop shares one, and behind a proxy so does everyone.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "pharmacy.project.middleware.client_address"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword", "NumericPassword")
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True
MEDIA_ROOT = HOME / "uploads"

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "pharmabot.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    # Deferred transactions fail at once when two writers meet; immediate ones wait their turn.
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
DATABASES = {"default": _database}

REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL:
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    }

Q_CLUSTER = {
    "name": "pharmabot",
    **({"redis": REDIS_URL} if REDIS_URL else {"orm": "default"}),
    "workers": env.int("WORKERS", 3),
    "poll": 0.5,
    "timeout": 120,
    "retry": 150,
    "ack_failures": True,
    "save_limit": -1,
    "scheduler": False,  # our own clock ticks faster than its 30 seconds
    "log_level": "WARNING",
}

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "Asia/Kolkata"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "pharmacy.privacy.logs.PrivateFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"axes": {"level": "ERROR"}, "django": {"level": "ERROR"}},
}
