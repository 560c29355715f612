use std::collections::BTreeMap;
use std::time::Duration;

use super::{Json, choice, record};

#[derive(Debug, PartialEq)]
struct Drawing {
    shapes: Vec<Shape>,
    title: Option<String>,
    bytes: BTreeMap<u64, u8>,
    time: Result<Duration, String>,
}
record!(Drawing {
    shapes,
    title,
    bytes,
    time
});

#[derive(Debug, PartialEq)]
enum Shape {
    SmallDot,
    Circle(i128),
    Repeated(Box<Shape>, usize),
    Label { text: String, is_bold: bool },
}
choice!(Shape {
    SmallDot,
    Circle(radius),
    Repeated(shape, count),
    Label { text, is_bold },
});

const TEXT: &str = concat!(
    r#"{"shapes":[{"repeated":["small-dot",2]},"#,
    r#"{"circle":-170141183460469231731687303715884105728},"#,
    r#"{"label":{"text":"é\"\n\\\u0000","is_bold":true}}],"#,
    r#""title":null,"bytes":{"18446744073709551615":255},"time":{"ok":{"secs":1,"nanos":2}}}"#,
);

#[test]
fn every_kind_of_value_is_read_as_it_was_written() {
    let label = Shape::Label {
        text: "é\"\n\\\0".to_owned(),
        is_bold: true,
    };
    let dots = Shape::Repeated(Shape::SmallDot.into(), 2);
    let drawing = Drawing {
        shapes: vec![dots, Shape::Circle(i128::MIN), label],
        title: None,
        bytes: [(u64::MAX, u8::MAX)].into(),
        time: Ok(Duration::new(1, 2)),
    };
    assert_eq!(drawing.to_json(), TEXT);
    assert_eq!(Drawing::from_json(TEXT).unwrap(), drawing);
}

#[test]
fn a_value_of_another_type_is_refused() {
    for (right, wrong) in [
        ("small-dot", "large-dot"),
        (r#""small-dot""#, "{}"),
        (r#""small-dot",2"#, r#""small-dot",2,3"#),
        (r#""title":null,"#, ""),
        (":255", ":256"),
        ("18446744073709551615", "many"),
    ] {
        let text = TEXT.replace(right, wrong);
        assert!(Drawing::from_json(&text).is_err(), "{text}");
    }
}
