"""The window's own process. A plant starts it, with the options as its one argument, and feeds it on a private link."""

import sys
from contextlib import closing

from cnc_bridge.errors import InputError
from plantsim.live.parent import Parent


def main() -> None:
    parent = Parent()  # first, as it takes over standard output
    try:
        from plantsim.viewer.launch import options_from
        from plantsim.viewer.window.showing import show

        with closing(parent.remote()) as source:
            show(source, options_from(sys.argv[1:]), parent.ready)
    except InputError as error:
        parent.fail(error)


if __name__ == "__main__":
    main()
