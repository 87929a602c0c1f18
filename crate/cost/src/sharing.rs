//! Work that runs together shares its warehouse's capacity equally.

/// What is left of one execution, in milliseconds.
#[derive(Clone, Copy)]
pub struct Load {
    /// As long as it would take with a cluster to itself.
    pub parallel: f64,
    /// This follows, and needs no capacity.
    pub fixed: f64,
}

/// How long each load has yet to run on so many clusters, if no other comes.
pub fn finish_times(loads: &[Load], clusters: usize) -> Vec<f64> {
    let ends = parallel_ends(loads, clusters);
    loads.iter().zip(ends).map(|(load, end)| end + load.fixed).collect()
}

/// Lets time pass.
pub fn share_time(loads: &mut [Load], clusters: usize, millis: f64) {
    let ends = parallel_ends(loads, clusters);
    let mut in_order = ends.clone();
    in_order.sort_by(f64::total_cmp);
    let (mut done, mut time) = (0.0, 0.0);
    for (finished, end) in in_order.into_iter().enumerate() {
        done += (end.min(millis) - time) / slowdown(loads.len() - finished, clusters);
        time = end.min(millis);
    }
    for (load, end) in loads.iter_mut().zip(ends) {
        load.parallel = if end <= millis { 0.0 } else { (load.parallel - done).max(0.0) };
        load.fixed = (load.fixed - (millis - end).max(0.0)).max(0.0);
    }
}

fn parallel_ends(loads: &[Load], clusters: usize) -> Vec<f64> {
    let mut order = Vec::from_iter(0..loads.len());
    order.sort_by(|&a, &b| loads[a].parallel.total_cmp(&loads[b].parallel));
    let (mut ends, mut done, mut time) = (vec![0.0; loads.len()], 0.0, 0.0);
    for (finished, index) in order.into_iter().enumerate() {
        time += (loads[index].parallel - done) * slowdown(loads.len() - finished, clusters);
        (ends[index], done) = (time, loads[index].parallel);
    }
    ends
}

fn slowdown(running: usize, clusters: usize) -> f64 {
    (running as f64 / clusters.max(1) as f64).max(1.0)
}
