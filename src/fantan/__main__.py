from fantan.app.main import main

main()
