from plantsim.cli import main

raise SystemExit(main())
