from tgal_gui.app import main

raise SystemExit(main())
