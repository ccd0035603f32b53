project('sample', 'c')
check = executable('check', 'check.c', build_by_default: false)
foreach name : ['money.adds', 'money.ends']
  test(name, check, args: [name], suite: 'money')
endforeach
foreach name : ['say "hi", (twice)', 'a.*b+', 'a.xb']
  test(name, check, args: [name])
endforeach
