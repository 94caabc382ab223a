"""Reinforcement learning. The only folder that imports torch."""
