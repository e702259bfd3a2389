// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sources.h"

#include <sys/stat.h>

#include "base/message.h"
#include "cli/filter_file.h"
#include "cli/numbers.h"
#include "cli/read_options.h"
#include "client/file.h"
#include "lists/syntax.h"

enum {
	KEY_ALLOW = 0x600,
	KEY_TEXT,
	KEY_APPROXIMATE,
	KEY_BOGONS,
	KEY_INBOUND,
	KEY_COUNT_ONLY,
	KEY_PORTS,
};

static error_t parse_source(int key, char *argument, struct argp_state *state)
{
	struct sources *sources = state->input;
	const char *problem;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &sources->read;
		state->child_inputs[1] = &sources->approx;
		return 0;
	case KEY_ALLOW:
	case KEY_TEXT:
		*vec_push(key == KEY_ALLOW ? &sources->allows : &sources->texts, char *) = argument;
		return 0;
	case KEY_APPROXIMATE:
		sources->approx.rate = rate_argument(state, argument);
		return 0;
	case KEY_BOGONS:
		sources->options.bogons = true;
		return 0;
	case KEY_INBOUND:
	case KEY_COUNT_ONLY:
		sources->options.mode |= key == KEY_INBOUND ? BW_MODE_INBOUND : BW_MODE_COUNT;
		return 0;
	case KEY_PORTS:
		problem = ports_parse(argument, &sources->options);
		if (problem)
			argp_error(state, "--ports: %s; write them as tcp/22,25,udp/53", problem);
		return 0;
	case ARGP_KEY_END:
		if (sources->approx.hashes && !approx_requested(&sources->approx))
			argp_error(state, "--hashes needs --approximate or --bits");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp sources_argp = {
	.options =
		(const struct argp_option[]){
			{ "allow", KEY_ALLOW, "FILE", 0, "Never block the entries of FILE", 0 },
			{ "text", KEY_TEXT, "FILE", 0,
			  "Also take text keys, one a line, for daemons", 0 },
			{ "approximate", KEY_APPROXIMATE, "RATE", 0,
			  "Keep only Bloom bits for hosts, tuples and text: RATE of innocent ones drop too",
			  0 },
			{ "bogons", KEY_BOGONS, NULL, 0,
			  "Block private and other local space if listed", 0 },
			{ "inbound", KEY_INBOUND, NULL, 0,
			  "Pass replies to this host's own requests", 0 },
			{ "count-only", KEY_COUNT_ONLY, NULL, 0,
			  "Count what would be dropped, and pass it", 0 },
			{ "ports", KEY_PORTS, "PORTS", 0,
			  "Block only these, such as tcp/22,25,udp/53", 0 },
			{ 0 },
		},
	.parser = parse_source,
	.children = (const struct argp_child[]){ { .argp = &read_options_argp },
						 { .argp = &shape_argp },
						 { 0 } },
};

void sources_add(struct sources *sources, const char *argument)
{
	*vec_push(&sources->arguments, const char *) = argument;
}

bool sources_any(const struct sources *sources)
{
	return sources->arguments.count || sources->texts.count;
}

static bool has_list_options(const struct sources *sources)
{
	return sources->options.mode || sources->options.bogons || sources->options.port_count ||
	       sources->read.column || sources->read.set || approx_requested(&sources->approx);
}

/* Returns 1 if @path is a filter file, and 0 if it is to be read as a list. */
static int try_filter_file(struct sources *sources, const char *path)
{
	struct stat file;
	int result;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return 0;
	result = filter_file_try_read(path, &sources->filter_file);
	if (result)
		return result == NOT_A_FILTER_FILE ? 0 : -1;
	if (sources->arguments.count > 1 || sources->texts.count || has_list_options(sources))
		return fail(
			"%s is a filter file, which is loaded alone and as it was built; give other lists and their options to `bloomwall build`",
			path);
	return 1;
}

int allowlist_read(struct allowances *set, const char *argument)
{
	AUTO_LISTS struct vec lists = { 0 };
	const struct list *list;

	if (lists_read(&lists, argument, &(struct list_options){ 0 },
		       &(struct read_options){ .strict = true }))
		return -1;
	vec_for_each(list, &lists)
		for (struct list_cursor at = { 0 }; list_next(list, &at);)
			allowances_add(set,
				       &(struct allowance){ at.entry, BW_ALLOW_LISTED, at.line, 0 },
				       list->path);
	return 0;
}

int sources_read(struct sources *sources, struct load_request *request)
{
	const struct read_options as_text = { .text = true, .force = sources->read.force };
	const char *const *argument;

	if (!sources_any(sources) && has_list_options(sources))
		return fail(
			"these options apply to the lists on the command line, and there are none");
	vec_for_each(argument, &sources->allows)
		if (allowlist_read(&sources->allowlist, *argument))
			return -1;
	vec_for_each(argument, &sources->arguments) {
		const int filter = try_filter_file(sources, *argument);

		if (filter < 0 || (!filter && lists_read(&sources->lists, *argument,
							 &sources->options, &sources->read)))
			return -1;
	}
	vec_for_each(argument, &sources->texts)
		if (lists_read(&sources->lists, *argument, &sources->options, &as_text))
			return -1;
	if (sources->filter_file.base)
		request->filter_file = &sources->filter_file;
	else if (sources_any(sources))
		request->lists = &sources->lists;
	request->allowlist = sources->allows.count ? &sources->allowlist : NULL;
	request->approx = sources->approx;
	request->force = sources->read.force;
	return 0;
}

void sources_free(struct sources *sources)
{
	vec_free(&sources->arguments);
	vec_free(&sources->texts);
	vec_free(&sources->allows);
	lists_free(&sources->lists);
	bw_file_free(&sources->filter_file);
	allowances_free(&sources->allowlist);
}
