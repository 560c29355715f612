//! Runs a graph of jobs on threads, heaviest first, within the jobserver's limit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, mpsc};
use std::{io, thread};

use jobserver::{Acquired, Client};

/// The workers need large stacks, because libclang and our own passes recurse as deeply as the
/// user's code nests.
const STACK_SIZE: usize = 16 << 20;

/// A job's place in the graph.
pub(super) struct Node {
    /// The jobs that must end first. They come earlier in the list.
    pub(super) after: Vec<usize>,
    /// Roughly how long it takes.
    pub(super) weight: u64,
    /// Whether it runs only if another job turns out to need it.
    pub(super) on_demand: bool,
}

/// How an attempt at a job ended.
pub(super) enum Attempt<E> {
    Done,
    /// The job has to be tried again once the job with this index has ended.
    Needs(usize),
    Failed(E),
}

enum Message<E> {
    Token(io::Result<Acquired>),
    Ended(usize, thread::Result<Attempt<E>>),
}

struct Graph<'a> {
    nodes: &'a [Node],
    ready: BinaryHeap<(u64, Reverse<usize>)>,
    /// For each job, how many others it still waits for, and which wait for it.
    blockers: Vec<usize>,
    waiters: Vec<Vec<usize>>,
    wanted: Vec<bool>,
    done: Vec<bool>,
}

impl<'a> Graph<'a> {
    fn new(nodes: &'a [Node]) -> Self {
        let mut graph = Self {
            nodes,
            ready: BinaryHeap::new(),
            blockers: vec![0; nodes.len()],
            waiters: vec![Vec::new(); nodes.len()],
            wanted: vec![false; nodes.len()],
            done: vec![false; nodes.len()],
        };
        for (job, node) in nodes.iter().enumerate().filter(|(_, node)| !node.on_demand) {
            graph.wanted[job] = true;
            graph.queue_after(job, &node.after);
        }
        graph
    }

    fn queue_after(&mut self, job: usize, others: &[usize]) {
        for &other in others {
            if !self.done[other] {
                self.blockers[job] += 1;
                self.waiters[other].push(job);
            }
            if !std::mem::replace(&mut self.wanted[other], true) {
                self.queue_after(other, &self.nodes[other].after);
            }
        }
        self.queue_if_free(job);
    }

    fn queue_if_free(&mut self, job: usize) {
        if self.blockers[job] == 0 {
            self.ready.push((self.nodes[job].weight, Reverse(job)));
        }
    }

    fn finish(&mut self, job: usize) {
        self.done[job] = true;
        for waiter in std::mem::take(&mut self.waiters[job]) {
            self.blockers[waiter] -= 1;
            self.queue_if_free(waiter);
        }
    }
}

/// Runs the jobs, and returns the failure of the earliest one that failed. After a failure
/// nothing new starts.
pub(super) fn run<E: Send + 'static>(
    nodes: &[Node],
    (jobserver, limit): (Client, usize),
    attempt: impl Fn(usize) -> Attempt<E> + Sync,
) -> io::Result<Option<E>> {
    let (sender, messages) = mpsc::channel();
    let token_sender = sender.clone();
    let token_source = jobserver
        .into_helper_thread(move |token| drop(token_sender.send(Message::Token(token))))?;

    let mut graph = Graph::new(nodes);
    let mut failures = Vec::new();
    let (mut workers, mut running, mut requested, mut tokens) = (0, 0, 0, Vec::new());
    let (jobs, queue) = mpsc::channel();
    let queue = Mutex::new(queue);
    let next_job = || queue.lock().unwrap().recv();
    let work = || {
        while let Ok(job) = next_job() {
            let result = panic::catch_unwind(AssertUnwindSafe(|| attempt(job)));
            drop(sender.send(Message::Ended(job, result)));
        }
    };
    thread::scope(|scope| {
        // The workers stop when this is dropped, however the loop is left.
        let jobs = jobs;
        loop {
            if !failures.is_empty() {
                graph.ready.clear();
            }
            // The first job runs on the token that this process already holds.
            while running <= tokens.len()
                && let Some((_, Reverse(job))) = graph.ready.pop()
            {
                if workers == running {
                    let worker = thread::Builder::new().stack_size(STACK_SIZE);
                    worker.spawn_scoped(scope, work)?;
                    workers += 1;
                }
                jobs.send(job).expect("the receiver outlives this scope");
                running += 1;
            }
            if running == 0 {
                return Ok(failures
                    .into_iter()
                    .min_by_key(|&(job, _)| job)
                    .map(|(_, e)| e));
            }
            tokens.truncate(running - 1);
            while requested < graph.ready.len() && running + requested < limit {
                token_source.request_token();
                requested += 1;
            }

            match messages.recv().expect("a sender is held here") {
                Message::Token(token) => {
                    requested -= 1;
                    tokens.push(token?);
                }
                Message::Ended(job, result) => {
                    running -= 1;
                    match result.unwrap_or_else(|payload| panic::resume_unwind(payload)) {
                        Attempt::Done => graph.finish(job),
                        Attempt::Needs(other) => graph.queue_after(job, &[other]),
                        Attempt::Failed(error) => failures.push((job, error)),
                    }
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    fn node(after: &[usize], weight: u64, on_demand: bool) -> Node {
        Node {
            after: after.to_vec(),
            weight,
            on_demand,
        }
    }

    fn tokens(count: usize) -> (Client, usize) {
        (Client::new(count).unwrap(), usize::MAX)
    }

    #[test]
    fn heavy_jobs_go_first_and_on_demand_ones_only_when_needed() {
        let nodes = [
            node(&[], 9, true),
            node(&[], 9, true),
            node(&[], 1, false),
            node(&[], 5, false),
            node(&[3], 5, false),
        ];
        let order = Mutex::new(Vec::new());
        let failure = run::<()>(&nodes, tokens(0), |job| {
            let mut order = order.lock().unwrap();
            order.push(job);
            if job == 3 && !order.contains(&1) {
                Attempt::Needs(1)
            } else {
                Attempt::Done
            }
        });
        assert_eq!(failure.unwrap(), None);
        assert_eq!(*order.lock().unwrap(), [3, 1, 3, 4, 2]);
    }

    #[test]
    fn every_token_is_used_and_no_more() {
        let nodes: Vec<_> = (0..30).map(|_| node(&[], 0, false)).collect();
        let (running, most, three) = (AtomicUsize::new(0), AtomicUsize::new(0), Barrier::new(3));
        let failure = run::<()>(&nodes, tokens(2), |_| {
            most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            three.wait();
            running.fetch_sub(1, SeqCst);
            Attempt::Done
        });
        assert_eq!((failure.unwrap(), most.load(SeqCst)), (None, 3));
    }

    #[test]
    fn nothing_starts_after_a_failure() {
        let nodes = [node(&[], 2, false), node(&[], 1, false)];
        let started = AtomicUsize::new(0);
        let failure = run(&nodes, tokens(0), |job| {
            started.fetch_add(1, SeqCst);
            Attempt::Failed(job)
        });
        assert_eq!((failure.unwrap(), started.load(SeqCst)), (Some(0), 1));
    }
}
