from tests.scanning.conftest import study  # noqa: F401
