"""Fine-tuning the champion to a house rule: three free passes in Sjuan."""

import fantan

RULES = {"free_passes": 3}

if __name__ == "__main__":
    config = fantan.TrainConfig(game="sjuan", rules=RULES, init="champion", minutes=2)
    policy = fantan.train(config, "runs/three-passes")
    result = fantan.match(policy, "champion", "sjuan", deals=500, **RULES)
    print(result.margin, result.margin_ci95)
