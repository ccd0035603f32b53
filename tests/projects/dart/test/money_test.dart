import 'dart:async';
import 'dart:io';

import 'package:test/test.dart';

final scenario = Platform.environment['SCENARIO'];

void main() {
  setUp(() => scenario == 'skip' ? markTestSkipped('not today') : null);

  test('adds', () => expect(scenario, isNot('fail')));
  test('ends', tags: 'slow', () async {
    if (scenario == 'exit') exit(0);
    if (scenario == 'hang') await Completer<void>().future;
  });
  test('says "hi", (twice) & 100%', () => expect('hi' * 2, 'hihi'));
  test('a.*b|[c]', () => expect('a'.length, 1));
  test('a.*b', () => expect('b'.length, 1));
}
