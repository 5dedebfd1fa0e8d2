"""A package, so that its one browser closes before any asynchronous test runs."""
