"""For users of Stable-Baselines3: our tables as its `VecEnv`, and its models as agents."""
