use shop_util::scenario;

#[test]
fn adds() {
    assert_eq!(2, if scenario("fail") { 3 } else { 2 });
}

#[test]
#[should_panic]
fn adds_nothing() {
    panic!();
}

#[test]
fn ends() {
    if scenario("exit") {
        std::process::exit(0);
    }
    if scenario("crash") {
        std::process::abort();
    }
    while scenario("hang") {
        std::thread::park();
    }
}
