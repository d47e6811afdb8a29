"""`python -m bench`."""

from bench._cli.main import main

main()
