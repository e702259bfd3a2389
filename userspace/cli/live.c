// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `add`, `allow` and `del`. */
#include <argp.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "bans/live.h"
#include "host/lockout.h"
#include "policy/trial.h"
#include "bans/ban_stream.h"
#include "lists/syntax.h"

#define REMARKS_SHOWN 10

enum {
	KEY_FOR = 0x100,
	KEY_NOTE,
	KEY_OWNER,
	KEY_FORCE
};

struct change {
	int (*apply)(struct change *change, const struct instance *instance, struct vec *bans);
	enum instance_access access;
	struct ban_stream input;
	char *note;
	bool force;
	size_t done;
	size_t unchanged;
	size_t remarks;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct change *change = state->input;
	struct ban *defaults = &change->input.defaults;
	const char *problem = NULL;

	switch (key) {
	case KEY_FOR:
		if (!duration_parse(argument, &change->input.duration))
			problem = "--for takes a duration such as 90s, 1h30m or 7d";
		break;
	case KEY_NOTE:
		/* A note often quotes a log, and no byte of that should prevent the ban. */
		free_indirect(&change->note);
		defaults->note = change->note = text_escape(argument, strlen(argument));
		problem = ban_check_note(change->note);
		break;
	case KEY_OWNER:
		defaults->owner = argument;
		problem = ban_check_owner(argument);
		break;
	case KEY_FORCE:
		change->force = true;
		break;
	case ARGP_KEY_NO_ARGS:
		problem = "name at least one ENTRY, or - to read them from stdin";
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	if (problem)
		argp_error(state, "%s", problem);
	return 0;
}

/* Takes the bans that would cut this host off out of @bans. */
static int keep_harmless(struct change *change, const struct instance *instance, struct vec *bans)
{
	AUTO_LOCKOUT struct lockout lockout = { 0 };
	struct ban *ban, *kept = bans->items;
	int result = 0;

	if (lockout_open(&lockout, instance)) {
		bans->count = 0;
		return -1;
	}
	vec_for_each(ban, bans) {
		AUTO_FREE char *objection =
			ban->list == BW_LIVE_BAN ? lockout_objection(&lockout, &ban->entry) : NULL;

		if (!objection) {
			*kept++ = *ban;
			continue;
		}
		result = -1;
		if (change->remarks++ < REMARKS_SHOWN)
			say("%s is not banned: %s; --force bans it anyway",
			    entry_format(&ban->entry).text, objection);
	}
	bans->count = kept - (struct ban *)bans->items;
	return result;
}

/* Says so where the verdict on an entry's first key is not what the user just asked for. */
static void remark_on(struct change *change, const struct bw_filter *filter, const struct ban *ban,
		      bool banned)
{
	const struct entry entry = entry_for_family(&ban->entry, BW_IPV4);
	const struct bw_flow flow = entry_to_flow(&entry);
	const struct entry key = entry_from_flow(&flow);
	const uint32_t outcome = bw_lookup(filter, &flow).outcome;

	if ((banned ? outcome != BW_ALLOWED : !bw_outcome_drops(outcome)) ||
	    change->remarks++ >= REMARKS_SHOWN)
		return;
	say("%s %s; `bloomwall why` explains it", entry_format(&key).text,
	    banned		 ? "still passes, as it is allowed" :
	    outcome == BW_BANNED ? "is still blocked by another ban" :
				   "is still blocked by a list");
}

static int add(struct change *change, const struct instance *instance, struct vec *bans)
{
	int result = change->force ? 0 : keep_harmless(change, instance, bans);
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *ban;
	size_t added;

	if (live_add(instance, bans, &added))
		result = -1;
	else
		change->unchanged += bans->count - added;
	change->done += added;
	if (bans->count && bans->count <= REMARKS_SHOWN && !slots_open(instance, &slots))
		vec_for_each(ban, bans)
			if (ban->list == BW_LIVE_BAN)
				remark_on(change, &slots.filter, ban, true);
	return result;
}

static int del(struct change *change, const struct instance *instance, struct vec *bans)
{
	AUTO_FREE uint32_t *ended = must_calloc(bans->count, sizeof(*ended));
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *ban = bans->items;

	if (live_del(instance, bans, ended) || slots_open(instance, &slots))
		return -1;
	for (size_t i = 0; i < bans->count; i++, ban++) {
		change->done += ended[i];
		if (!ended[i] && change->remarks++ < REMARKS_SHOWN)
			say("there is no ban or allowance of exactly %s%s%s",
			    entry_format(&ban->entry).text, *ban->owner ? " by " : "", ban->owner);
		remark_on(change, &slots.filter, ban, false);
	}
	return 0;
}

static int apply(struct change *change, struct vec *bans)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	if (!bans->count)
		return 0;
	if (trial_open_settled(&instance, change->access))
		return -1;
	return change->apply(change, &instance, bans);
}

static int apply_stdin(struct change *change)
{
	AUTO_VEC struct vec bans = { 0 };
	int result = 0, more;

	while ((more = ban_stream_read(&change->input, &bans)) > 0)
		result |= apply(change, &bans);
	return more < 0 || change->input.bad_lines ? -1 : result;
}

/* A mistake among the arguments changes nothing. */
static int apply_arguments(struct change *change, int count, char **arguments)
{
	AUTO_VEC struct vec bans = { 0 };
	bool from_stdin = false;
	int result = 0;

	if (change->input.duration)
		change->input.defaults.until = bw_now() + change->input.duration;
	for (int i = 0; i < count; i++) {
		struct ban ban = change->input.defaults;
		const char *problem;

		if (!strcmp(arguments[i], "-")) {
			from_stdin = true;
			continue;
		}
		problem = ban_parse_entry(arguments[i], strlen(arguments[i]), &ban);
		if (problem)
			result = fail("\"%s\": %s", arguments[i], problem);
		*vec_push(&bans, struct ban) = ban;
	}
	if (result)
		return -1;
	result = apply(change, &bans);
	return (from_stdin ? apply_stdin(change) : 0) | result;
}

/* `add` takes all, `allow` all but the first, and `del` only the last. */
static const struct argp_option options[] = {
	{ "force", KEY_FORCE, NULL, 0, "Ban even this host's gateway, resolver or SSH client", 0 },
	{ "for", KEY_FOR, "TIME", 0, "End after TIME, such as 90s, 1h30m or 7d", 0 },
	{ "note", KEY_NOTE, "TEXT", 0, "Keep TEXT for `bans` and `why` to show", 0 },
	{ "owner", KEY_OWNER, "NAME", 0,
	  "Act for NAME alone; an entry holds while any owner's does", 0 },
	{ 0 },
};

/* @list is 0 for `del`. */
static int run(enum bw_live_list list, const char *doc, int argc, char **argv)
{
	static const size_t first_option[] = { [BW_LIVE_BAN] = 0, [BW_LIVE_ALLOW] = 1, [0] = 3 };
	const struct argp argp = {
		.options = options + first_option[list],
		.parser = parse,
		.args_doc = "ENTRY...",
		.doc = doc,
	};
	struct change change = {
		.apply = list ? add : del,
		.access = list ? INSTANCE_CREATE : INSTANCE_WRITE,
		.input = { .fd = STDIN_FILENO,
			   .name = "stdin",
			   .defaults = { .list = list,
					 .until = BW_FOREVER,
					 .owner = "",
					 .note = "" } },
	};
	int first, result;

	argp_parse(&argp, argc, argv, 0, &first, &change);
	result = apply_arguments(&change, argc - first, argv + first);
	if (change.unchanged)
		report("added %zu; %zu held already", change.done, change.unchanged);
	else if (change.done)
		report("%s %zu", list ? "added" : "removed", change.done);
	ban_stream_free(&change.input);
	free_indirect(&change.note);
	return result ? EXIT_ERROR : EXIT_OK;
}

int command_add(int argc, char **argv)
{
	return run(
		BW_LIVE_BAN,
		"Ban addresses, prefixes, ranges or flows at once. Bans outlast reloads, and adding again never shortens one. - reads lines as `bans` prints them.\v"
		"Example:\n  bloomwall add --for 1h --note 'ssh scan' 203.0.113.7",
		argc, argv);
}

int command_allow(int argc, char **argv)
{
	return run(
		BW_LIVE_ALLOW,
		"Let entries pass at once, whatever lists or bans them. Allowances outlast reloads. - reads lines from stdin.\v"
		"Example:\n  bloomwall allow --note 'wrongly listed' 198.51.100.20",
		argc, argv);
}

int command_del(int argc, char **argv)
{
	return run(
		0,
		"Remove the live bans and allowances of exactly these entries: everyone's, or with --owner only that owner's. - reads lines from stdin.\v"
		"Example:\n  bloomwall del 203.0.113.7",
		argc, argv);
}
