"""The null model and the tests of association."""
