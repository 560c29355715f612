//! Suggests the name that the user probably meant.

/// The candidate nearest to `name`, if one is near enough for `name` to be a typing mistake.
pub(super) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let name = name.to_lowercase();
    let shared_start = |other: &str| {
        let pairs = name.chars().zip(other.chars());
        pairs.take_while(|(a, b)| a == b).count()
    };
    candidates
        .into_iter()
        .map(|candidate| {
            let distance = strsim::osa_distance(&name, &candidate.to_lowercase());
            (
                distance,
                std::cmp::Reverse(shared_start(candidate)),
                candidate,
            )
        })
        .min()
        .filter(|&(distance, ..)| distance <= 2)
        .map(|(.., candidate)| candidate.to_owned())
}
