// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/log.h"

#include <inttypes.h>

#include "bans/ban_history.h"
#include "generations/confirmed.h"
#include "generations/state_file.h"
#include "generations/timeline.h"
#include "lists/syntax.h"
#include "policy/in_force.h"
#include "report/comparison.h"
#include "report/json.h"
#include "report/terminal.h"

/* One command may add a million bans. Without a subject, the rest are only counted. */
#define BANS_SHOWN 10

struct log {
	const struct log_request *request;
	const struct in_force *policy;
	struct vec steps; /* struct list_crossing, newest first; without a subject, one for each
			     generation */
	size_t steps_shown;
	uint32_t batch; /* of the last ban event */
	uint64_t in_batch;
	bool is_empty;
};

static void begin_event(struct log *log, const char *kind, time_t time, const char *user,
			const char *command, uint64_t generation)
{
	const bool is_on_trial =
		generation && log->policy->on_trial && generation > confirmed_number();
	AUTO_FREE char *number = NULL;

	log->is_empty = false;
	if (!log->request->json) {
		if (generation)
			number = must_printf("  generation %" PRIu64 "%s", generation,
					     is_on_trial ? " (on trial)" : "");
		report("%s%s  %s: %s", date_format(time).text, number ?: "",
		       *user ? user : "unknown", *command ? command : kind);
		return;
	}
	json_object(NULL);
	json_string("kind", kind);
	json_string("time", date_format(time).text);
	json_string("user", *user ? user : NULL);
	json_string("command", *command ? command : NULL);
	if (generation) {
		json_uint("generation", generation);
		json_bool("on_trial", is_on_trial);
	}
}

static void show_list_change(const struct list_change *change)
{
	AUTO_FREE char *title = list_title(change->name);

	if (!change->after)
		report("  %s: removed", title);
	else if (!change->before)
		report("  %s: added, with %" PRIu64 " %s", title, change->after->count,
		       entry_or_entries(change->after->count));
	else
		report("  %s: changed, from %" PRIu64 " to %" PRIu64 " %s", title,
		       change->before->count, change->after->count,
		       entry_or_entries(change->after->count));
}

/* Nothing tells what the oldest generation on record changed, unless it was the first. */
static void show_generation(struct log *log, const struct generation *generation)
{
	AUTO_COMPARISON struct comparison comparison = { 0 };
	AUTO_GENERATION struct generation before = { 0 };
	const struct list_change *change;

	if (generation->number == 1 || generation_read(&before, generation->number - 1))
		comparison = generations_compare(&before, generation);
	begin_event(log, "generation", generation->made, generation->user, generation->command,
		    generation->number);
	if (log->request->json) {
		setting_changes_json(&comparison);
		list_changes_json(&comparison, NULL);
		json_object_end();
		return;
	}
	setting_changes_text(&comparison);
	vec_for_each(change, &comparison.lists)
		show_list_change(change);
}

static void show_crossing(struct log *log, const struct generation *generation,
			  const struct list_crossing *crossing)
{
	static const char *const kinds[] = { "entered", "left", "held" };
	static const char *const verbs[] = { "entered", "left", "was already in" };
	AUTO_FREE char *title = list_title(crossing->list);

	if (log->request->json || crossing == log->steps.items ||
	    crossing[-1].generation != crossing->generation)
		begin_event(log, kinds[crossing->kind], generation->made, generation->user,
			    generation->command, generation->number);
	if (log->request->json) {
		json_string("list", crossing->list);
		json_object_end();
	} else {
		report("  %s %s", verbs[crossing->kind], title);
	}
}

static void end_batch(struct log *log)
{
	if (log->in_batch > BANS_SHOWN && !log->request->subject && !log->request->json)
		report("  and %" PRIu64 " more", log->in_batch - BANS_SHOWN);
	log->in_batch = 0;
}

/* Shows the steps that are still to come and are later than @time. */
static void show_steps_after(struct log *log, time_t time)
{
	AUTO_GENERATION struct generation generation = { 0 };

	for (; log->steps_shown < log->steps.count; log->steps_shown++) {
		const struct list_crossing *step =
			(struct list_crossing *)log->steps.items + log->steps_shown;

		if (step->time <= time)
			return;
		if (step->time < log->request->since ||
		    !generation_read(&generation, step->generation))
			continue;
		end_batch(log);
		if (log->request->subject)
			show_crossing(log, &generation, step);
		else
			show_generation(log, &generation);
	}
}

static void ban_event_text(const struct ban_event *event)
{
	const struct ban *ban = &event->ban;
	AUTO_FREE char *details = must(strdup(""));

	if (!event->removed && event->until)
		must_append(&details, " until %s", date_format(event->until).text);
	if (!event->removed && !event->in_force)
		must_append(&details, " (ended)");
	if (*ban->owner)
		must_append(&details, ", owner %s", ban->owner);
	if (*ban->note)
		must_append(&details, ", note: %s", ban->note);
	report("  %s%s %s%s", event->removed ? "removed the " : "",
	       ban->list == BW_LIVE_BAN ? "ban of" : "allowance of", entry_format(&ban->entry).text,
	       details);
}

static void ban_event_json(const struct ban_event *event)
{
	const struct ban *ban = &event->ban;

	json_string("entry", entry_format(&ban->entry).text);
	json_bool("removed", event->removed);
	json_string("until", event->until ? date_format(event->until).text : NULL);
	json_bool("in_force", event->in_force);
	json_string("owner", *ban->owner ? ban->owner : NULL);
	json_string("note", *ban->note ? ban->note : NULL);
	json_object_end();
}

static void show_ban_event(const struct ban_event *event, void *context)
{
	struct log *log = context;

	show_steps_after(log, event->time);
	if (event->batch != log->batch)
		end_batch(log);
	log->batch = event->batch;
	if (!log->in_batch++ || log->request->json)
		begin_event(log, ban_kind(&event->ban), event->time, event->user, event->command,
			    0);
	if (log->request->json)
		ban_event_json(event);
	else if (log->request->subject || log->in_batch <= BANS_SHOWN)
		ban_event_text(event);
}

static void list_generations(struct vec *steps, uint64_t newest)
{
	AUTO_GENERATION struct generation generation = { 0 };
	AUTO_VEC struct vec numbers = { 0 };

	state_files_list(STATE_GENERATION, &numbers);
	for (size_t i = numbers.count; i--;) {
		const uint64_t number = ((const uint64_t *)numbers.items)[i];

		if (number <= newest && generation_read(&generation, number))
			*vec_push(steps, struct list_crossing) =
				(struct list_crossing){ .generation = number,
							.time = generation.made };
	}
}

int log_show(const struct log_request *request)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };
	struct log log = { .request = request, .policy = &policy, .is_empty = true };
	struct ban_query query = { .overlaps = request->subject, .since = request->since };
	uint64_t newest;
	int result;

	if (in_force_read(&policy, &terminal))
		return -1;
	query.history_ns = config_history(&policy.generation.config);
	newest = policy.view.base ? policy.generation.number : newest_number();
	if (request->subject)
		timeline_find(&log.steps, newest, request->subject);
	else
		list_generations(&log.steps, newest);
	if (request->json) {
		json_object(NULL);
		json_array("events");
	}
	result = ban_history_read(&query, show_ban_event, &log, &terminal);
	show_steps_after(&log, -1);
	end_batch(&log);
	if (request->json) {
		json_array_end();
		json_object_end();
	} else if (log.is_empty) {
		say("nothing is on record");
	}
	vec_free(&log.steps);
	return result;
}
