"""What each kind of component promises, as checks that raise `AssertionError`."""
