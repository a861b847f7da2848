"""`python -m hecate`."""

from hecate.cli import main

if __name__ == "__main__":
    main()
