# One mechanism, cut at each of its two layers. See README.md.
lanes: [core]
must-cover: [Assets/Runtime/Loot.cs, Assets/Runtime/Bag.cs]

cuts:
  - name: pickup-parser
    mechanism: pickup
    summary: no drop is understood
    edits:
      - file: Assets/Runtime/Loot.cs
        anchor: public static bool TryParse(string drop, out int count)
        neuter: count = 0; return false;
  - name: pickup-store
    mechanism: pickup
    summary: drops are understood, and never stored
    edits:
      - file: Assets/Runtime/Bag.cs
        anchor: private void Store(int count) => Count += count;
        neuter: return;

fixtures:
  - fixture: Game.Tests.Pickups
    cuts: [pickup-parser, pickup-store]
