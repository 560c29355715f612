//! Implements `Json` for the engine's own types.
//!
//! Each macro takes a type's fields or variants as a pattern would name them. It is a compile
//! error to leave one out.

/// Implements `Json` for a struct: `record!(Point { x, y })`.
macro_rules! record {
    ($type:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::json::Json for $type {
            fn write(&self, f: &mut nojson::JsonFormatter) -> std::fmt::Result {
                $crate::json::write_members(f, &[$((stringify!($field), &self.$field)),+])
            }

            fn read(json: nojson::RawJsonValue) -> Result<Self, nojson::JsonParseError> {
                Ok(Self { $($field: $crate::json::member(json, stringify!($field))?),+ })
            }
        }
    };
}
pub(crate) use record;

/// Implements `Json` for an enum: `choice!(Shape { Dot, Circle(radius), Box { width, height } })`.
macro_rules! choice {
    ($type:ident $(<$($parameter:ident),+>)? {
        $($variant:ident $(($($item:ident),+))? $({ $($field:ident),+ $(,)? })?),+ $(,)?
    }) => {
        impl $(<$($parameter: $crate::json::Json),+>)? $crate::json::Json
            for $type $(<$($parameter),+>)?
        {
            fn write(&self, f: &mut nojson::JsonFormatter) -> std::fmt::Result {
                match self {$(
                    Self::$variant $(($($item),+))? $({ $($field),+ })? => {
                        $crate::json::write_variant(
                            f,
                            stringify!($variant),
                            &[$($($item),+)?],
                            &[$($((stringify!($field), $field)),+)?],
                        )
                    }
                )+}
            }

            #[allow(unused_parens, reason = "a single item is read as itself, not as a tuple")]
            #[allow(unused_variables, reason = "an enum may have no variant with contents")]
            fn read(json: nojson::RawJsonValue) -> Result<Self, nojson::JsonParseError> {
                let (name, contents) = $crate::json::variant(json)?;
                match name.as_str() {
                    $(stringify!($variant) => {
                        $(let ($($item),+) = $crate::json::Json::read(contents)?;)?
                        $($(let $field = $crate::json::member(contents, stringify!($field))?;)+)?
                        Ok(Self::$variant $(($($item),+))? $({ $($field),+ })?)
                    })+
                    _ => Err(json.invalid("unknown variant")),
                }
            }
        }
    };
}
pub(crate) use choice;
