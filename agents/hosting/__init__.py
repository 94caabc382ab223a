"""Python bots that fantan itself runs in the host, each seat in a process of its own."""
