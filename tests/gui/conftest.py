from tests.window_fixtures import example_project, small_study, user  # noqa: F401
