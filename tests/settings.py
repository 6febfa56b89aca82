"""The product's settings, in a throwaway home so that no test can see a real shop or vendor."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="pharmabot-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.endswith(("_API_KEY", "_CREDENTIALS"))]:
    del os.environ[_name]
_redis = os.environ.get("TEST_REDIS_URL", "")
_process = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
os.environ.update(
    PHARMABOT_HOME=_home,
    CARRIER="simulated",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL=_redis and f"{_redis}/{_process}",  # a database each, emptied before every test
)

from pharmacy.project.settings import *  # noqa: E402, F403
from pharmacy.project.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads share it under the same locking rules as in a shop.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_home, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or each test client would first list every static file.
SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_STATIC_ROOT = False
