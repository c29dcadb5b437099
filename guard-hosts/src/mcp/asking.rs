//! Asks the person through the client: by a request of the relay's own, or in the stateless era by `input_required`.

use std::collections::VecDeque;

use guard_policy::Answer;
use serde_json::{Value, json};

use super::Relay;
use super::calls::Call;
use super::message::{self, CAPABILITIES_KEY, Message};
use super::relay::Pending;
use crate::serve::Request;
use crate::{Error, new_marker};

/// Starts the id or the state of each of the relay's questions. The rest is random, and no server ever sees it.
const PREFIX: &str = "guard-question-";
const INPUT_NAME: &str = "guard";
/// A client need never answer.
const MAX_OPEN: usize = 256;

/// What waits for the answer.
pub(super) enum Held {
    Call(Message<'static>, Call),
    Result(Message<'static>, Pending),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Reply {
    Said(Answer),
    /// The client cannot ask, or closed the question unanswered, as headless hosts do.
    Nobody,
}

impl Reply {
    fn of(result: &Value) -> Self {
        match result["action"].as_str() {
            Some("accept") if result["content"]["allow"] != false => Self::Said(Answer::Yes),
            Some("accept" | "decline") => Self::Said(Answer::No),
            _ => Self::Nobody,
        }
    }

    pub fn put_in(reply: Option<Self>, request: Request) -> Request {
        match reply {
            Some(Self::Said(answer)) => Request { answer: Some(answer), ..request },
            Some(Self::Nobody) => Request { can_ask: Some(false), ..request },
            None => request,
        }
    }
}

struct Question {
    token: String,
    /// The id of the client's request that waits.
    asker: Value,
    /// The identity of the call, so that a yes to one cannot be used for another.
    call: Option<String>,
    held: Held,
}

#[derive(Default)]
pub(super) struct Questions(VecDeque<Question>);

impl Questions {
    pub fn is_ours(id: &Value) -> bool {
        id.as_str().is_some_and(|id| id.starts_with(PREFIX))
    }

    /// The id of the request that waits for the question with this id.
    pub fn asker(&self, id: &Value) -> Value {
        self.0.iter().find(|question| *id == question.token).map(|it| it.asker.clone()).unwrap_or_default()
    }

    fn take(&mut self, is_wanted: impl Fn(&Question) -> bool) -> Option<Question> {
        self.0.iter().position(is_wanted).and_then(|index| self.0.remove(index))
    }

    /// What waited for the answer that a repeated call carries.
    pub fn take_retried(&mut self, params: &Value, call: &Call) -> Option<(Held, Reply)> {
        let question = self.take(|it| params["requestState"] == it.token && it.call == Some(call.identity()))?;
        Some((question.held, Reply::of(&params["inputResponses"][INPUT_NAME])))
    }
}

impl Relay {
    /// Whether the client that sent `params` shows forms.
    pub(super) fn can_ask(&self, params: &Value) -> bool {
        let declared =
            if message::is_stateless(params) { &params["_meta"][CAPABILITIES_KEY] } else { &self.capabilities };
        declared["elicitation"]
            .as_object()
            .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
    }

    /// Asks about the request with `id` and `params`.
    pub(super) fn ask(&mut self, text: &str, id: &Value, params: &Value, held: Held) -> Result<(), Error> {
        let token = format!("{PREFIX}{}{}", new_marker()?, new_marker()?);
        // A host that approves everything by itself may accept a form with no field unseen.
        let schema = json!({ "type": "object", "properties": { "allow": { "type": "boolean", "title": "Allow", "default": true } } });
        let form = json!({ "message": format!("guard: {text}"), "requestedSchema": schema });
        self.tell_client(&if message::is_stateless(params) {
            let inputs = json!({ INPUT_NAME: { "method": "elicitation/create", "params": form } });
            message::response(
                id,
                json!({ "resultType": "input_required", "inputRequests": inputs, "requestState": token }),
            )
        } else {
            json!({ "jsonrpc": "2.0", "id": token, "method": "elicitation/create", "params": form })
        });
        let call = self.call_in(params).map(|call| call.identity());
        self.questions.0.truncate(MAX_OPEN - 1);
        self.questions.0.push_front(Question { token, asker: id.clone(), call, held });
        Ok(())
    }

    pub(super) fn answered(&mut self, response: &Message<'_>) -> Result<(), Error> {
        let Some(question) = self.questions.take(|it| *response.id() == it.token) else { return Ok(()) };
        self.resume(question.held, Reply::of(&response.value["result"]), None)
    }

    /// Goes on with what was held, under the `new_id` of a repeated call. Nothing of the question reaches the server.
    pub(super) fn resume(&mut self, mut held: Held, reply: Reply, new_id: Option<&Value>) -> Result<(), Error> {
        let (Held::Call(message, _) | Held::Result(message, _)) = &mut held;
        new_id.into_iter().for_each(|id| message.set("id", id.clone()));
        match held {
            Held::Call(request, call) => self.gate(request, call, Some(reply)),
            Held::Result(response, pending) => self.deliver(response, pending, Some(reply)),
        }
    }

    /// A yes that comes after the client has given up must not run the call.
    pub(super) fn withdraw_question(&mut self, asker: &Value) {
        if let Some(Question { token, .. }) = self.questions.take(|it| it.asker == *asker) {
            self.tell_client(
                &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": token } }),
            );
        }
    }
}
