"""The input of the suit-shared network, worked out from a packed observation.

Each suit's cards are put into 13 slots so that like positions look alike. In a trick round the slots hold
the unplayed cards alone, so a nine that has become the top card looks like an ace. In rows that grow upward
they count from the row's next card. The network's actions are slots too.

Stored policies read exactly these features, so they never change. A new set comes beside the old ones.
"""
