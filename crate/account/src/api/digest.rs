//! Hashes of an account's state, to tell whether a replay agrees with what was saved.

outgoing! {
    pub struct Digest {
        /// Of the default assumptions, so it changes with the cost model.
        pub model: String,
        pub objects: Vec<ObjectDigest>,
    }

    pub struct ObjectDigest {
        /// Its kind and name, such as `stream LAGLINE.PUBLIC.CHANGES`.
        pub name: String,
        pub definition: String,
        /// What it holds: rows, waiting changes, files, a next value or variables.
        pub contents: String,
        /// Its refreshes, runs and credits, which follow from the cost model.
        pub activity: String,
    }
}
