//! Lets a call of many steps be written as an `async` function. It runs only when it is answered,
//! so the session is still a function from an event to effects.

use std::cell::{RefCell, RefMut};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use serde::Serialize;
use serde_json::{Value, json};

use super::io::{Answer, Question};
use crate::error::Result;
use crate::{Millis, plan};

pub enum Progress {
    Ask(Question, Routine),
    Done(Value),
}

pub struct Routine {
    steps: Pin<Box<dyn Future<Output = Result<Value>>>>,
    worker: Worker,
}

/// A routine's way to the browser.
#[derive(Clone, Default)]
pub struct Worker(Rc<RefCell<Exchange>>);

#[derive(Default)]
struct Exchange {
    question: Option<Question>,
    answer: Option<Answer>,
    now: Millis,
}

impl Routine {
    pub fn start<T: Serialize, F: Future<Output = Result<T>> + 'static>(
        now: Millis,
        steps: impl FnOnce(Worker) -> F,
    ) -> Result<Progress> {
        let worker = Worker::default();
        let steps = steps(worker.clone());
        Self {
            steps: Box::pin(async { Ok(json!(steps.await?)) }),
            worker,
        }
        .resume(None, now)
    }

    pub fn resume(mut self, answer: Option<Answer>, now: Millis) -> Result<Progress> {
        *self.worker.exchange() = Exchange {
            question: None,
            answer,
            now,
        };
        match self
            .steps
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(result) => result.map(Progress::Done),
            Poll::Pending => {
                let question = self
                    .worker
                    .exchange()
                    .question
                    .take()
                    .ok_or_else(plan::changed)?;
                Ok(Progress::Ask(question, self))
            }
        }
    }
}

impl Worker {
    pub async fn ask(&self, question: Question) -> Answer {
        self.exchange().question = Some(question);
        std::future::poll_fn(|_| {
            self.exchange()
                .answer
                .take()
                .map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// When the last answer came.
    pub fn now(&self) -> Millis {
        self.exchange().now
    }

    fn exchange(&self) -> RefMut<'_, Exchange> {
        self.0.borrow_mut()
    }
}
