from fantan.training.config import AGENT_SETTINGS as AGENT_SETTINGS
