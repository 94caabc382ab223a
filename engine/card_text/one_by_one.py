from fantan.engine.typed_cards import KD_NOTICE as KD_NOTICE
