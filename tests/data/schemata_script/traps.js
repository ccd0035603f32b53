#!/usr/bin/env node
// Code that a careless choice would change. Each case runs with every mutant, woven and edited.
// A line with a mutant that must be left to the naive engine says so.
const cases = []

cases.push(function semicolons () {
  let a = 1, b = 2
  const list = [3, 4]
  const f = () => show
  a < b && show('less')
  b = f()
  a += 2
  !a ? show('none') : show('some')
  a++
  ;[a].forEach(show)
  1..toFixed(1) === '1.0' && show('fixed')
  show(a)
  a-- // refused
  (show)(a)
  b = a++ // refused
  `${show(b)}`
  b = show
  !(list) || show('list') // refused
  return a
})

cases.push(function directives () {
  function strict () {
    'use strict'
    const self = this
    return self === undefined
  }
  function sloppy () { show(typeof this); return typeof this }
  return [strict(), sloppy()]
})

cases.push(function hoisting () {
  show(later(), typeof value)
  var value = 5
  function later () { return value }
  { function inBlock () { return value * 2 } }
  return inBlock()
})

cases.push(function danglingElse () {
  for (const n of [0, 1, 2]) {
    if (n > 0) if (n > 1) show('two'); else show('one')
    else show('zero')
  }
  if (show.length) show('then')
  else show('else')
})

cases.push(function precedence () {
  for (const [a, b, c] of [[1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 5, 6]]) {
    show(a && b && c, a || b && c, a | b & c, a & b ^ c, c / a ** b, a - -b, (a, b) ? c : a)
  }
  return show('first'), 'last'
})

cases.push(function receivers () {
  const box = { size: 2, get () { return this === box }, twice () { return arguments.length * this.size } }
  class Base { name () { return 'base' } }
  class Kind extends Base {
    #secret = 7
    static count = 3
    static { this.count += 2 }
    name () { return super.name() === 'base' && #secret in this && this.#secret > 6 }
  }
  function Made () { this.isNew = new.target !== undefined }
  return [(box.get || show)(), !box.get(), box.twice(1), box?.size < 3, new Kind().name(), Kind.count, new Made()]
})

cases.push(function names () {
  const make = () => function () {}
  const either = show.missing || function () {}
  const none = !function () {} // refused
  const table = {
    1 () {} // refused
  }
  return [make().name, either.name, none, Object.keys(table)]
})

cases.push(function declaration () {
  show('before');
  !function () { show('called') }() // refused
})

cases.push(async function suspends () {
  function * count (limit = 2) { for (let i = 0; i < limit; i++) show((yield i) + 1 > (yield -i)) }
  const steps = count()
  show(steps.next(), steps.next(5), steps.next(6))
  const order = Promise.resolve().then(() => show('other'))
  show(await 4 - await 2 < 3)
  await order
  return await 'done'
})

cases.push(function labels () {
  outer: for (let i = 0; i < 3; i++) {
    for (let j = ('a' in {}) ? 1 : 0; j < 3; j++) {
      if (j === i) continue outer
      if (i + j > 2) break outer
      named: show(i, j)
    }
  }
  switch (true) { case show.length < 1: show('case'); default: show('default') }
})

cases.push(function lines () {
  const text = show.length === 0 && `one
two`
  const run = text && (() => {
    const a = 'x'
    return a
  })
  const sum = 4 - // why
    2
  return [text, run(), sum, 10n * 2n, 0x0f, 6 / /a/.lastIndex]
})

cases.push(function shadows () {
  const globalThis = 1, process = 2, Symbol = 3, require = 4
  return globalThis + process < Symbol + require
})

cases.push(function readAsText () {
  Object.defineProperty(exports, 'seen', { enumerable: true, value: 'x' }) // refused
  const vi = { mock: show }
  vi.mock('hoisted') // refused
  return exports.seen
})

exports.cases = cases // A last comment, with no line end.