cuts:
  - name: emptying
    edits: [{file: cart.py, find: cart.clear(), replace: pass}]
fixtures:
  - {fixture: Emptying, cuts: [emptying]}
