// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* bloomwall test: the library's answers, for keys on the command line or on stdin. */
#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "client/bloomwall.h"
#include "client/file.h"
#include "client/handle.h"
#include "image/lookup.h"
#include "kernel/former.h"
#include "lists/logged_key.h"
#include "lists/words.h"
#include "policy/limit_verdict.h"
#include "report/json.h"
#include "report/terminal.h"

#define PENDING_MAX 1024
#define INPUT_BYTES (64 << 10)

struct tester {
	bool json, text;
	const char *filter;
	struct named_interface interface;
	struct bloomwall *handle;
	bool any_blocked, any_bad;

	/* Keys that wait for their answers. @texts has each as it was written. */
	size_t count;
	struct bloomwall_text texts[PENDING_MAX];
	struct bloomwall_key keys[PENDING_MAX];
	struct bloomwall_answer answers[PENDING_MAX];
};

static const char *const verdicts[] = {
	[BLOOMWALL_CLEAR] = "clear",
	[BLOOMWALL_BLOCKED] = "blocked",
	[BLOOMWALL_MAYBE] = "maybe",
};

static int fail_to_ask(int err)
{
	if (err == -ENODATA)
		return error_fail(
			&terminal,
			"nothing is loaded; run `bloomwall load LIST...`, or use --filter FILE");
	if (err == -EACCES || err == -EPERM)
		return error_fail(
			&terminal,
			"cannot read the filter: %s; run this as root, or as a member of the "
			"group bloomwall with the kernel module loaded",
			strerror(-err));
	return error_fail(&terminal, "cannot read the filter: %s", strerror(-err));
}

static int open_filter(struct tester *tester)
{
	const char *directory = getenv("BLOOMWALL_PIN_DIR");
	struct bloomwall_info info;
	struct bloomwall *device;
	int err;

	if (tester->filter) {
		err = bloomwall_open_file(&tester->handle, tester->filter);
		return err ? error_fail(&terminal, "%s: %s", tester->filter,
					bw_file_strerror(err)) :
			     0;
	}
	if (former_refuse(&terminal))
		return -1;
	if (directory && !*directory)
		directory = NULL;
	err = bloomwall_open_pins(&tester->handle, directory);
	if (!err)
		err = bloomwall_get_info(tester->handle, &info);

	/* The device may serve another instance than the one that was named. */
	if (err && !directory && (err != -ENODATA || geteuid()) &&
	    !bloomwall_open_device(&device)) {
		bloomwall_close(tester->handle);
		tester->handle = device;
		err = bloomwall_get_info(device, &info);
	}
	return err ? fail_to_ask(err) : 0;
}

static void print_json(struct bloomwall *handle, const char *key, size_t length,
		       struct bloomwall_answer answer)
{
	AUTO_FREE char *escaped = text_escape(key, length);
	struct bloomwall_list list;

	json_object(NULL);
	json_string("key", escaped);
	json_string("verdict", verdicts[answer.verdict]);
	json_string("list", answer.list && !bloomwall_get_list(handle, answer.list, &list) ?
				    list.name :
				    NULL);
	json_bool("count_only", answer.flags & BLOOMWALL_ANSWER_COUNT_ONLY);
	json_bool("allowed", answer.flags & BLOOMWALL_ANSWER_ALLOWED);
	json_bool("banned", answer.flags & BLOOMWALL_ANSWER_BANNED);
	json_object_end();
}

static void print_line(const char *key, size_t length, struct bloomwall_answer answer)
{
	text_print(stdout, key, length);
	putchar('\t');
	fputs(verdicts[answer.verdict], stdout);
	putchar('\n');
}

static int answer_for_interface(const struct bw_filter *all, void *context)
{
	struct tester *tester = context;
	struct bw_filter filter = *all;
	struct bw_flow flow;

	filter.zones_off = named_interface_zones_off(&tester->interface, &all->slot[BW_SLOT_LISTS]);
	for (size_t i = 0; i < tester->count; i++) {
		if (bw_flow_from_key(&flow, &tester->keys[i]))
			return -EINVAL;
		tester->answers[i] = bw_answer(filter_lookup(&filter, &flow));
	}
	return 0;
}

static int refuse_device(int device, void *context)
{
	(void)device;
	(void)context;
	return -EOPNOTSUPP;
}

/* The library's own calls know no interface, as daemons have none. */
static int ask(struct tester *tester)
{
	static const struct bw_question for_interface = { answer_for_interface, refuse_device };

	if (tester->text)
		return bloomwall_batch_text(tester->handle, tester->texts, tester->count,
					    tester->answers);
	if (*tester->interface.name)
		return bw_ask(tester->handle, &for_interface, tester);
	return bloomwall_batch(tester->handle, tester->keys, tester->count, tester->answers);
}

static int count_limits(const struct bw_filter *filter, void *context)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	*(uint32_t *)context = header ? header->limits.count : 0;
	return 0;
}

/* The library does not know the bans that limits make, and only root can read them. */
static int apply_limit_bans(struct tester *tester)
{
	static const struct bw_question question = { count_limits, refuse_device };
	AUTO_SLOTS struct slots slots = { 0 };
	uint32_t limits = 0;
	struct bw_flow flow;

	if (tester->filter || tester->text || bw_ask(tester->handle, &question, &limits) ||
	    !limits || geteuid())
		return 0;
	if (slots_open_loaded(&slots, &terminal))
		return -1;
	slots.filter.zones_off =
		named_interface_zones_off(&tester->interface, &slots.filter.slot[BW_SLOT_LISTS]);
	for (size_t i = 0; i < tester->count; i++) {
		struct bw_verdict verdict = { BW_CLEAR, 0 };

		if (!tester->answers[i].verdict && !bw_flow_from_key(&flow, &tester->keys[i]))
			verdict = verdict_after_limits(&slots, &flow, verdict);
		if (bw_outcome_drops(verdict.outcome))
			tester->answers[i] = bw_answer(verdict);
	}
	return 0;
}

static int answer_pending(struct tester *tester)
{
	const size_t count = tester->count;
	const int err = ask(tester);

	if (err)
		return fail_to_ask(err);
	if (count && apply_limit_bans(tester))
		return -1;
	for (size_t i = 0; i < count; i++) {
		const char *key = (const char *)(uintptr_t)tester->texts[i].bytes;

		tester->any_blocked |= tester->answers[i].verdict != BLOOMWALL_CLEAR;
		if (tester->json)
			print_json(tester->handle, key, tester->texts[i].length,
				   tester->answers[i]);
		else
			print_line(key, tester->texts[i].length, tester->answers[i]);
	}
	tester->count = 0;
	return 0;
}

static const char *parse_key(const char *text, size_t length, struct bloomwall_key *key)
{
	struct bw_flow flow;
	uint16_t ignored_port;
	const char *problem = logged_key_parse(text, length, &flow, &ignored_port);

	if (!problem)
		*key = key_from_flow(&flow);
	return problem;
}

/* @text must last until the next answer_pending(). @line is 0 for an argument. */
static int add_key(struct tester *tester, const char *text, size_t length, size_t line)
{
	const char *problem = NULL;

	if (length > BLOOMWALL_TEXT_MAX)
		problem = "it is too long to be a key";
	else if (!tester->text)
		problem = parse_key(text, length, &tester->keys[tester->count]);
	if (problem) {
		AUTO_FREE char *shown = text_escape(text, MIN(length, 100));

		if (line)
			say("stdin:%zu: \"%s\": %s", line, shown, problem);
		else
			say("\"%s\": %s", shown, problem);
		tester->any_bad = true;
		return 0;
	}
	tester->texts[tester->count++] = (struct bloomwall_text){ (uintptr_t)text, length, 0 };
	return tester->count == PENDING_MAX ? answer_pending(tester) : 0;
}

/* A text key is taken as a list file gives it: with its blanks. */
static int add_line(struct tester *tester, struct slice text, size_t line)
{
	if (line == 1)
		take(&text, UTF8_BOM);
	if (!tester->text)
		text = trim_spaces(text);
	else if (!slice_empty(text) && text.end[-1] == '\r')
		text.end--;
	return slice_empty(text) ? 0 : add_key(tester, text.at, slice_length(text), line);
}

/* Answers what has arrived before it waits for more, so that a script can ask and read in turn. */
static int add_stdin(struct tester *tester)
{
	AUTO_VEC struct vec input = { 0 };
	size_t line = 0;
	ssize_t got;

	if (answer_pending(tester))
		return -1;
	do {
		char *text, *end, *newline;

		if (fflush(stdout))
			return -1;
		vec_reserve(&input, INPUT_BYTES, 1);
		text = input.items;
		got = read(STDIN_FILENO, text + input.count, INPUT_BYTES);
		if (got < 0)
			return error_fail(&terminal, "cannot read stdin: %m");
		end = text + input.count + got;
		if (!got)
			*end++ = '\n';
		newline = memchr(text + input.count, '\n', end - text - input.count);
		for (; newline; text = newline + 1, newline = memchr(text, '\n', end - text)) {
			if (add_line(tester, (struct slice){ text, newline }, ++line))
				return -1;
		}
		if (answer_pending(tester))
			return -1;
		input.count = MIN(end - text, INPUT_BYTES); /* too long for a key either way */
		memmove(input.items, text, input.count);
	} while (got);
	return 0;
}

int command_test(int argc, char **argv)
{
	static const char doc[] =
		"Say whether keys are blocked. A KEY is an address, perhaps with brackets "
		"and a port as logs write it, or a full tuple; - reads "
		"one a line from stdin. The status is 0 if any key is blocked or maybe, 1 if "
		"none is, and 2 after an error.\v"
		"Example:\n  bloomwall test 203.0.113.7 'tcp 203.0.113.7:40000 -> 192.0.2.1:443'";
	AUTO_FREE struct tester *tester = must_calloc(1, sizeof(*tester));
	struct operands keys;
	int err;

	option_text("filter", "FILE", &tester->filter, "Ask a filter file, not the loaded filter");
	option_flag("text", &tester->text, "The keys are text, not addresses or tuples");
	option_flag("json", &tester->json, "Print a JSON object for each key");
	option_interface(&tester->interface);
	keys = options_parse(argc, argv, "KEY...", doc);
	if (!keys.count)
		usage_fail("give a key, or - to read keys from stdin");
	__fsetlocking(stdout, FSETLOCKING_BYCALLER);
	err = open_filter(tester);
	for (int i = 0; !err && i < keys.count; i++)
		err = strcmp(keys.at[i], "-") ? add_key(tester, keys.at[i], strlen(keys.at[i]), 0) :
						add_stdin(tester);
	if (!err)
		err = answer_pending(tester);
	bloomwall_close(tester->handle);
	if (err || tester->any_bad)
		return EXIT_ERROR;
	return tester->any_blocked ? EXIT_OK : EXIT_NOT_BLOCKED;
}
