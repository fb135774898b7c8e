import sys


def main() -> None:
    # The hook runs around every tool call of an agent, so it does not wait for click to load.
    if sys.argv[1:] == ["hook"]:
        from .levers.hook import serve

        serve()
    else:
        from .cli import main

        main(prog_name="output-economy")


if __name__ == "__main__":
    main()
