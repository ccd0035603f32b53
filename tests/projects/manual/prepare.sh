#!/bin/bash
# Makes a copy of this folder into a branch with some history, and the files that the docs name.
set -eu
git init -q
printf '%s\n' /{results,shards,shard-*,downloads,coverage,evidence}/ '/*.'{xml,log,out,info} >>.git/info/exclude
git add -A
git commit -qm first
git update-ref refs/remotes/origin/main main

git switch -qc add
printf '\n\ndef add(cart, item):\n    cart.append(item)\n' >>cart.py
cat >>tests/test_cart.py <<'END'


class Adding(unittest.TestCase):
    def test_keeps_the_item(self):
        items = []
        cart.add(items, "tea")
        self.assertEqual(items, ["tea"])
END
git commit -qam 'Add to a cart'

WITH_PYTEST=1 TESTS_FAIL=1 proctor run api || [ $? = 1 ]
proctor run storage
proctor run --shard 1/2 --bundle shards/1
proctor run --shard 2/2 --bundle shards/2
proctor run

./run-tests.sh
mkdir -p downloads shard-1 ~/Downloads ~/.local/share/man/man1
cp -r shards/1 downloads/
cp -r shards/1 ~/Downloads/bundle
printf 'SF:cart.py\nDA:2,1\nDA:6,0\nend_of_record\n' | tee lcov.info coverage.out >shard-1/lcov.info
proctor coverage lcov.info --report cobertura=coverage.cobertura.xml
echo '<test-run><test-case fullname="Game.Bag.Fills" result="Passed"/></test-run>' >results.xml
touch Editor.log
