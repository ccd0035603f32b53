/** @jsx h */
declare const show: (...values: unknown[]) => void;
const h = (tag: string, props: unknown, ...children: unknown[]): unknown[] => [tag, props, children];

export const LIMIT = 3; // refused
export const KINDS = { few: 1 } as const; // refused
export const WIDE: number = 3;
const INNER = 4;
export type Inner = typeof INNER;
export const settings = { depth: 2, isOn: true };
export const half = (n: number) => n / 2;
export function sign(n: number) {
  if (n < 0) return "below";
  return "above";
}
export class Base {
  readonly kind = 1; // refused
  size = 2;
}
enum Colour { Red = 1, Green = Red << 1 }
const enum Fixed { One = 1 }

class Shape extends Base {
  constructor(private readonly side: number) {
    super();
    this.size *= side;
  }
  area(): number;
  area(scale?: number): number {
    const base = this.side ** 2;
    return base * (scale ?? 2);
  }
}

function types(): unknown[] {
  const box: { flag?: { isOn: boolean }; n?: number } = { flag: { isOn: false }, n: 3 };
  const same = <T,>(value: T): T => value;
  const pick = (a: boolean) => (a ? (box.n) : (n: number) => n);
  const big = box.n as number >= 3; // refused
  return [
    !box.flag!.isOn, 2 * box.n! - box.flag!.isOn.toString().length * 3 - 1,
    !same<boolean>(false), -same<number>(2) < 0, box && box.flag!.isOn === false,
    box.n! - 1 as number, (box.n satisfies unknown) !== 3, pick(true), big,
    Colour.Green - Fixed.One, new Shape(3).area(), new Shape(3).size,
  ];
}

async function awaited(): Promise<boolean> {
  const get = async <T,>(value: T) => value;
  show(await get<number>(2) > 1);
  return !await get<boolean>(false);
}

function markup(): unknown {
  const count = half(4);
  return count > 1 && (
    <ul width={count * 2} hidden={false}>
      <li>one</li>
      <li>two
        lines {count < 3 ? <b /> : null}</li>
    </ul>
  );
}

export const cases: (() => unknown)[] = [types, awaited, markup, () => [sign(-1), sign(0), INNER, WIDE, settings]];
