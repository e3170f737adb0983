"""`python cli.py …` is the same program as the installed `verimill` command."""

from verimill.commands.app import main

if __name__ == "__main__":
    main()
