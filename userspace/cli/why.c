// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/units.h"
#include "cli/blocked_part.h"
#include "cli/commands.h"
#include "cli/query.h"
#include "cli/unattached.h"
#include "image/lookup.h"
#include "lists/local.h"
#include "lists/remarks.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/names.h"
#include "report/reach.h"
#include "report/terminal.h"

#define ONLY_ITS_PORTS "; applies only to those flows"

static struct entry_text block_text(const struct list_reason *reason)
{
	const struct entry block = local_block(reason->local_block);

	return entry_format(&block);
}

static bool lies_in_block(const struct entry *entry, unsigned int index)
{
	const struct entry block = local_block(index);

	return span_covers(&block.src, &entry->src);
}

static bool reason_counts(const struct query *query, const struct list_reason *reason)
{
	const struct entry judged = reason->of_destination && query->subject.scope.protocol ?
					    entry_mirror(&query->subject) :
					    query->subject;

	return reason->applies && !reason->elsewhere && !reason->exempt &&
	       (!reason->of_destination || query->subject.scope.protocol) &&
	       reason->lacking == reason->list->options.invert &&
	       (reason->local_block < 0 || !lies_in_block(&judged, reason->local_block));
}

static void list_reason_json(const struct query *query, const struct list_reason *reason,
			     const char *entry, const char *remark)
{
	const struct list *list = reason->list;
	AUTO_FREE char *ports = query->text ? NULL : ports_format(&list->options);

	json_object(NULL);
	json_string("list", list->name);
	json_string("entry", reason->lacking ? NULL : entry);
	json_string("file", list->path);
	if (!reason->line)
		json_null("line");
	else
		json_uint("line", reason->line);
	json_string("since",
		    reason->since.generation ? date_format(reason->since.time).text : NULL);
	json_bool("since_or_earlier", reason->since.kind == CROSSING_WAS_THERE);
	json_string("remark", remark);
	json_string("mode", list_mode_name(list->options.mode));
	json_string("ports", ports);
	list_reach_json_members(list_reach_of(&list->options));
	json_bool("applies", reason_counts(query, reason));
	json_string("spared_block", reason->local_block < 0 ? NULL : block_text(reason).text);
	json_object_end();
}

static void append_scope(char **line, const struct query *query, const struct list_reason *reason)
{
	if (reason->elsewhere)
		must_append(line, "; does not apply on %s", query->interface.name);
	else if (reason->exempt)
		must_append(line, "; does not apply to an exempt address");
	else if (reason->list->options.invert && !reason->lacking)
		must_append(line, "; so this list lets it by");
	else if (reason->of_destination && !query->subject.scope.protocol)
		must_append(line, "; applies only to %s that go to it",
			    reason->applies ? "packets" : "those flows");
	else if (!reason->applies)
		must_append(line, ONLY_ITS_PORTS);
}

static void show_list_reason(const struct query *query, const struct list_reason *reason)
{
	const struct list *list = reason->list;
	const struct entry_text entry = entry_format(&reason->entry);
	const char *remark = query->text || reason->lacking ?
				     NULL :
				     remarks_find(list, &reason->entry, reason->line);
	AUTO_FREE char *ports = query->text ? NULL : ports_format(&list->options);
	AUTO_FREE char *reach = list_reach_text(list_reach_of(&list->options));
	AUTO_FREE char *line = NULL;

	if (query->json) {
		list_reason_json(query, reason, query->text ? query->key : entry.text, remark);
		return;
	}
	if (reason->lacking)
		must_append(&line, "%s %s %s", list->path,
			    entry_is_key(&reason->entry) ? "lacks" : "lacks some or all of",
			    entry.text);
	else if (!reason->line)
		must_append(&line, "%s in an earlier %s", query->text ? query->key : entry.text,
			    list->path);
	else
		must_append(&line, "%s at %s:%u", query->text ? query->key : entry.text, list->path,
			    reason->line);
	if (remark)
		must_append(&line, " (%s)", remark);
	if (ports)
		must_append(&line, ", ports %s", ports);
	if (list->options.mode)
		must_append(&line, ", %s", list_mode_name(list->options.mode));
	must_append(&line, "%s", reach);
	append_scope(&line, query, reason);
	report("  list %s: %s", list->name, line);
	if (reason->since.generation)
		report("    listed since %s%s", date_format(reason->since.time).text,
		       reason->since.kind == CROSSING_WAS_THERE ? " or earlier" : "");
	if (reason->local_block >= 0)
		report(reason->lacking ?
			       "    spared: an inverted list leaves the local block %s alone; --bogons takes it in" :
			       "    spared: the entry is cut around the local block %s; --bogons keeps it whole",
		       block_text(reason).text);
}

static void show_exception(const struct query *query, const struct list_reason *row)
{
	const struct entry_text entry = entry_format(&row->entry);

	if (!query->json) {
		report("  list %s: %s is an exception at %s:%u", row->list->name, entry.text,
		       row->list->path, row->line);
		return;
	}
	json_object(NULL);
	json_string("list", row->list->name);
	json_string("entry", entry.text);
	json_string("file", row->list->path);
	json_uint("line", row->line);
	json_object_end();
}

/* An allowance applies to a destination as it does to the packets that would come back. */
static bool allowance_applies(const struct query *query, const struct entry *entry)
{
	const struct entry reply = entry_mirror(&query->subject);

	return reason_applies(entry, &query->subject) ||
	       (query->subject.scope.protocol && reason_applies(entry, &reply));
}

static void show_ban(const struct query *query, const struct ban *ban)
{
	AUTO_FREE char *details = NULL;

	if (query->json) {
		ban_json(ban);
		return;
	}
	if (ban->until == BW_FOREVER)
		must_append(&details, "permanent");
	else
		must_append(&details, "%s left", duration_format(ban_time_left(ban)).text);
	if (*ban->owner)
		must_append(&details, ", owner %s", ban->owner);
	if (ban_has_host(ban))
		must_append(&details, ", for the host %s",
			    address_format(&ban->host, BW_IPV6).text);
	if (ban->since)
		must_append(&details, ", since %s", date_format(ban->since).text);
	if (*ban->note)
		must_append(&details, ", note: %s", ban->note);
	report("  live %s: %s, %s%s", ban->list == BW_LIVE_BAN ? "ban" : "allowance",
	       entry_format(&ban->entry).text, details,
	       allowance_applies(query, &ban->entry) ? "" : ONLY_ITS_PORTS);
}

static void show_allowance(const struct query *query, const struct allowance *allowance,
			   const char *source)
{
	const bool listed = allowance->kind == BW_ALLOW_LISTED;
	const struct entry_text entry = entry_format(&allowance->entry);

	if (query->json) {
		json_object(NULL);
		json_string("kind", listed ? "allowlist" : "spared");
		json_string("entry", entry.text);
		json_string(listed ? "file" : "reason", source);
		if (listed)
			json_uint("line", allowance->line);
		json_object_end();
	} else if (listed) {
		AUTO_FREE char *place = allowance->line ?
						must_printf("at %s:%u", source, allowance->line) :
						must_printf("by %s", source);

		report("  allowlist: %s %s%s", entry.text, place,
		       allowance_applies(query, &allowance->entry) ?
			       ", which overrides lists and bans" :
			       ONLY_ITS_PORTS);
	} else {
		report("  spared: %s is %s, which overrides lists",
		       entry_is_key(&query->subject) &&
				       span_covers(&allowance->entry.src, &query->subject.src) ?
			       "it" :
			       entry.text,
		       source);
	}
}

static void open_section(const struct query *query, const char *name, bool first)
{
	if (query->json && !first)
		json_array_end();
	if (query->json)
		json_array(name);
}

static void show_reasons(const struct query *query, const struct reasons *reasons)
{
	const struct list_reason *reason;
	const struct allowance *allowance;
	const struct ban *ban;

	open_section(query, "lists", true);
	vec_for_each(reason, &reasons->lists)
		show_list_reason(query, reason);
	open_section(query, "exceptions", false);
	vec_for_each(reason, &reasons->exceptions)
		show_exception(query, reason);
	open_section(query, "bans", false);
	vec_for_each(ban, &reasons->bans)
		show_ban(query, ban);
	open_section(query, "allowances", false);
	vec_for_each(allowance, &reasons->allowances.items)
		show_allowance(query, allowance, allowance_source(&reasons->allowances, allowance));
	if (query->json)
		json_array_end();
}

/* What no entry, ban or allowance on record accounts for. */
static void show_rest(const struct query *query, const struct reasons *reasons)
{
	if (query->verdict.outcome == BW_APPROXIMATE)
		report("  approximate filter: all of the key's bits are set, so it is listed or a false positive");
	else if (query_list(query) && !reasons->lists.count)
		report("  list %s%s: its lines are not on record here, as after loading a filter file",
		       query_list(query),
		       query->verdict.outcome == BW_COUNTED ? ", count-only" : "");
	else if (query->verdict.outcome == BW_ALLOWED && bw_flow_is_essential(&query->flow))
		report("  spared: DHCP always passes");
	else if (!reasons->lists.count && !reasons->exceptions.count && !reasons->bans.count &&
		 !reasons->allowances.items.count)
		report("  no list, ban or allowance holds it");
}

/* What the verdict on a flow with wildcards leaves open. */
static void show_unasked(const struct query *query, const struct reasons *reasons)
{
	const struct bw_header *header = bw_view_header(query_image(query));
	const struct bw_scope *scope = &query->subject.scope;

	if (!scope->protocol)
		return;
	if (header && header->destinations.count && !subject_has_destination(&query->subject))
		report("  lists of destinations were not asked: name one in place of *");
	if (reasons->unrecorded &&
	    (!span_is_host(&scope->dst) || scope->src_port_first != scope->src_port_last))
		report("  the lists' lines are not on record, so not every source port and destination was tried");
}

/* An address alone is judged as a source, as in `test`. This adds its verdict as a destination. */
static void show_as_destination(const struct query *query)
{
	const struct bw_header *header = bw_view_header(query_image(query));
	const struct bw_flow flow = { .dst = query->flow.src, .family = query->flow.family };
	const bool is_asked = header && header->destinations.count && !query->text &&
			      !query->flow.protocol && entry_is_key(&query->subject);
	const struct bw_verdict verdict = filter_lookup_destination(&query->slots.filter, &flow);
	const bool drops = bw_outcome_drops(verdict.outcome);

	if (query->json)
		json_string("as_destination", !is_asked ? NULL : drops ? "blocked" : "clear");
	else if (is_asked && drops)
		report("  as a destination: blocked by list %s",
		       query_list_named(query, verdict.list));
	else if (is_asked && bw_outcome_drops(query->verdict.outcome))
		report("  as a destination: clear");
}

int command_why(int argc, char **argv)
{
	AUTO_QUERY struct query query = { .explains = true };
	AUTO_REASONS struct reasons reasons = { 0 };
	AUTO_BLOCKED_PART struct blocked_part part = { .ports = NULL };
	bool attached = false;

	if (query_open(
		    &query, "KEY",
		    "Show every list entry, ban and allowance that bears on an address, a text key, or any part of a prefix, a range or a flow with wildcards.\v"
		    "Example:\n  bloomwall why 203.0.113.7\n  bloomwall why 203.0.113.0/24\n  bloomwall why 'tcp 203.0.113.7 -> *:22'",
		    argc, argv))
		return EXIT_ERROR;
	if (query.text)
		reasons_find_text(&reasons, &query.slots.filter, query.key);
	else
		reasons_find(&reasons, &query.slots, &query.subject);
	if (!query.file) {
		attached = !query.text && warn_if_unattached(&query.instance);
		instance_unlock(&query.instance);
	}
	if (!query.text)
		reasons_date(&reasons, bw_view_header(query_image(&query)), &query.subject);
	if (blocked_part_find(&part, &query, &reasons))
		return EXIT_ERROR;
	if (query.json) {
		json_object(NULL);
		json_string("key", query.key);
		json_string("verdict", query_verdict_name(&query));
		json_string("list", query_list(&query));
		json_bool("count_only", query.verdict.outcome == BW_COUNTED);
		json_bool("partly", *part.clear.text);
		json_string("blocked_ports", part.ports);
		json_string("partly_blocked_ports", part.partial_ports);
		if (query.text)
			json_null("attached");
		else
			json_bool("attached", attached);
		show_as_destination(&query);
		show_reasons(&query, &reasons);
		json_object_end();
	} else {
		blocked_part_report(&part, &query);
		show_as_destination(&query);
		show_reasons(&query, &reasons);
		show_rest(&query, &reasons);
		show_unasked(&query, &reasons);
	}
	return bw_outcome_drops(query.verdict.outcome) ? EXIT_OK : EXIT_NOT_BLOCKED;
}
