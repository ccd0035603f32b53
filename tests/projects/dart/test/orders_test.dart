import 'dart:io';

import 'package:test/test.dart';

final scenario = Platform.environment['SCENARIO'];

void main() {
  setUp(() => scenario == 'skip' ? markTestSkipped('not today') : null);

  test('adds', () => expect(1 + 1, 2));
}
