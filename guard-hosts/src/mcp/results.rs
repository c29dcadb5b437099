//! Cleans each answer of the server as what it is: a tool's result, a resource, a list, or anything else.

use serde_json::{Value, json};

use super::asking::{Held, Reply};
use super::calls::Call;
use super::message::{self, INTERNAL_ERROR, Message, text_block};
use super::relay::Pending;
use super::stdio::lock;
use super::strings::{Cleaned, Withheld, flag_longest, unmarked};
use super::{Output, Relay, own};
use crate::Error;
use crate::serve::{Request, Turn};

/// Takes `key` out of an object, and leaves its place.
pub(super) fn take(value: &mut Value, key: &str) -> Option<Value> {
    value.get_mut(key).map(Value::take)
}

/// Returns early with what is withheld.
macro_rules! passed {
    ($cleaned:expr) => {
        match $cleaned? {
            Ok(value) => value,
            Err(withheld) => return Ok(Err(withheld)),
        }
    };
}
pub(super) use passed;

impl Relay {
    /// Passes on the answer to `pending`. `reply` is the person's, if they have been asked about it.
    pub(super) fn deliver(
        &mut self,
        mut response: Message<'_>,
        pending: Pending,
        reply: Option<Reply>,
    ) -> Result<(), Error> {
        let is_call = pending.method == "tools/call";
        let reply = reply.or((!is_call || !self.can_ask(&pending.params)).then_some(Reply::Nobody));
        let key = if response.value.get("error").is_some() { "error" } else { "result" };
        let body = response.value[key].clone();
        let cleaned = match key {
            "error" => self.clean_strings(&pending.method, body, false)?,
            _ => self.clean_result(body, &pending, reply)?,
        };
        let id = response.id().clone();
        match cleaned {
            Ok(body) => {
                response.set(key, body);
                self.outputs.push(Output::Client(response.line()));
            }
            Err(Withheld { question: Some(question), .. }) if reply.is_none() => {
                let params = pending.params.clone();
                self.ask(&question, &id, &params, Held::Result(response.into_owned(), pending))?;
            }
            Err(Withheld { notice, .. }) if is_call => {
                self.tell_client(&message::response(
                    &id,
                    message::failure(&notice, message::is_stateless(&pending.params)),
                ));
            }
            Err(Withheld { notice, .. }) => self.tell_client(&message::error(&id, INTERNAL_ERROR, &notice)),
        }
        Ok(())
    }

    fn clean_result(&mut self, result: Value, pending: &Pending, reply: Option<Reply>) -> Result<Cleaned, Error> {
        let method = pending.method.as_str();
        match (method, &pending.call) {
            ("tools/call" | "tasks/result", Some(call)) => {
                self.note_unfinished(call, &result);
                let mut request = Reply::put_in(reply, call.request());
                request.material = pending.material.clone();
                request.show_bytes = self.upstream.is_own().then_some(own::SHOWN_BYTES);
                self.clean_tool_result(result, call, request)
            }
            (_, Some(call)) => self.clean_task(method, result, call),
            ("initialize" | "server/discover", _) => self.clean_greeting(method, result),
            ("tools/list", _) => self.clean_tool_list(result),
            ("resources/read", _) => self.clean_resources(result),
            // A host asks for these as it starts, and the first call should not need a yes for that.
            ("ping" | "completion/complete" | "logging/setLevel", _) => self.clean_strings(method, result, false),
            _ => self.clean_strings(method, result, !method.ends_with("/list") && !method.contains("subscri")),
        }
    }

    /// Cleans the parameters of a request or a notification from the server.
    pub(super) fn clean_params(&mut self, method: &str, params: Value) -> Result<Cleaned, Error> {
        match self.call_of_task(&params) {
            Some(call) => self.clean_task(method, params, &call),
            None if params.is_null() => Ok(Ok(params)),
            None => self.clean_strings(method, params, method == "sampling/createMessage"),
        }
    }

    fn clean_task(&mut self, method: &str, mut task: Value, call: &Call) -> Result<Cleaned, Error> {
        let result = task.get_mut("result").filter(|it| it.is_object()).map(Value::take);
        let mut task = passed!(self.clean_strings(method, task, false));
        if let Some(result) = result {
            let cleaned = self.clean_tool_result(result, call, Reply::put_in(Some(Reply::Nobody), call.request()))?;
            task["result"] = cleaned.unwrap_or_else(|withheld| message::failure(&withheld.notice, false));
        }
        Ok(Ok(task))
    }

    fn clean_tool_result(&mut self, mut result: Value, call: &Call, mut request: Request) -> Result<Cleaned, Error> {
        let (content, structured) = (take(&mut result, "content"), take(&mut result, "structuredContent"));
        let is_bare = |(key, value): (&String, &Value)| match key.as_str() {
            "content" | "structuredContent" | "isError" => {
                !value.is_string() && !value.is_object() && !value.is_array()
            }
            key => key == "resultType" && value == "complete",
        };
        if !result.as_object().is_some_and(|fields| fields.iter().all(is_bare)) {
            result = passed!(self.clean_strings("tools/call", result, false));
        }
        if content.is_none() && structured.is_none() {
            return Ok(Ok(result));
        }
        request.content = content.unwrap_or(json!([]));
        request.structured = structured.filter(|it| !it.is_null());
        request.wrap = Some(call.outer.is_none());
        let mut reply = passed!(self.review(request, call).map(Withheld::check));
        result["content"] = reply["content"].take();
        if let Some(blocks) = result["content"].as_array_mut() {
            let notices =
                reply["notice"].as_str().map(|it| if call.outer.is_some() { unmarked(it) } else { it.to_owned() });
            blocks.extend(notices.into_iter().chain(unread(&reply)).map(|text| text_block(&text)));
        }
        if !reply["structured"].is_null() {
            result["structuredContent"] = reply["structured"].take();
            // Some hosts show the model only this copy.
            flag_longest(&mut result["structuredContent"], &reply["verdict"]);
        }
        Ok(Ok(result))
    }

    /// What is cut here a hook never sees, so its session is told of the result too.
    fn review(&mut self, request: Request, call: &Call) -> Result<Value, Error> {
        let Some(outer) = &call.outer else { return self.turn().result(request) };
        let mut kept = lock(outer);
        Turn { kept: &mut kept, ..self.turn() }.result(request)
    }

    /// Programs parse resources, so they get no delimiters.
    fn clean_resources(&mut self, mut result: Value) -> Result<Cleaned, Error> {
        let mut bodies = Vec::new();
        for item in result.get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten() {
            let blob = item.get_mut("blob").filter(|it| it.is_string()).map(Value::take);
            let text = item.get_mut("text").filter(|it| it.is_string()).map(Value::take);
            bodies.push((text, blob));
        }
        let mut result = passed!(self.clean_strings("resources/read", result, false));
        let items = result.get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten();
        for (item, (text, blob)) in items.zip(bodies) {
            let tool = self.upstream.qualified("resources/read");
            let mut request =
                Request { tool, untrusted: true, wrap: Some(false), can_ask: Some(false), ..Request::default() };
            request.url = item["uri"].as_str().map(str::to_owned);
            // Servers call anything plain text.
            request.content_type =
                item["mimeType"].as_str().filter(|it| !it.starts_with("text/plain")).map(str::to_owned);
            request.content = match (text, blob) {
                (Some(text), _) => json!([{ "type": "text", "text": text }]),
                (_, Some(blob)) => {
                    json!([{ "type": "resource", "resource": { "uri": item["uri"], "mimeType": item["mimeType"], "blob": blob } }])
                }
                (None, None) => continue,
            };
            let mut reply = passed!(self.turn().result(request).map(Withheld::check));
            let flag = reply["notice"].as_str().and_then(|it| it.lines().find(|line| line.contains(" FLAGGED ")));
            let flag = flag.map(|line| unmarked(line) + "\n").unwrap_or_default();
            let mut block = reply["content"].get_mut(0).map(Value::take).unwrap_or_default();
            let body = block.get_mut("resource").map(Value::take).unwrap_or(block);
            let Some(fields) = item.as_object_mut() else { continue };
            let (key, other) = if body["blob"].is_string() { ("blob", "text") } else { ("text", "blob") };
            fields.shift_remove(other);
            let flag = if key == "text" { flag.as_str() } else { "" };
            fields.insert(key.to_owned(), format!("{flag}{}", body[key].as_str().unwrap_or_default()).into());
        }
        Ok(Ok(result))
    }
}

/// Says how much went unread, and not what: a stranger chose those names.
fn unread(reply: &Value) -> Option<String> {
    let count = reply["unread"].as_array()?.len();
    Some(format!(
        "Note from guard: {count} of the parts of this result, such as a style sheet or a scanned page, could not be read."
    ))
}
