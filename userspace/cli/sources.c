// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/sources.h"

#include <sys/stat.h>

#include "base/message.h"
#include "base/options.h"
#include "cli/filter_file.h"
#include "cli/numbers.h"
#include "client/file.h"
#include "policy/allowlist.h"

#define KEY_TEXT 0x600

static error_t parse_source(int key, char *argument, struct argp_state *state)
{
	struct sources *sources = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->child_inputs[1] = &sources->given;
		state->child_inputs[2] = &sources->approx;
		return 0;
	case KEY_TEXT:
		*vec_push(&sources->texts, char *) = argument;
		return 0;
	case ARGP_KEY_END:
		sources->approx.rate = sources->given.global.approximate;
		if (sources->approx.hashes && !approx_requested(&sources->approx))
			argp_error(state, "--hashes needs --approximate or --bits");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp build_sources_argp = {
	.options =
		(const struct argp_option[]){
			{ "text", KEY_TEXT, "FILE", OPTION_ADDS_UP,
			  "Also take text keys, one a line, for daemons", 0 },
			{ 0 },
		},
	.parser = parse_source,
	.children = (const struct argp_child[]){ { .argp = &read_settings_argp },
						 { .argp = &build_settings_argp },
						 { .argp = &approx_size_argp },
						 { 0 } },
};

static error_t share_sources(int key, char *argument, struct argp_state *state)
{
	struct sources *sources = state->input;

	(void)argument;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = sources;
	state->child_inputs[1] = &sources->given;
	return 0;
}

const struct argp sources_argp = {
	.parser = share_sources,
	.children = (const struct argp_child[]){ { .argp = &build_sources_argp },
						 { .argp = &load_settings_argp },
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

static bool has_options_for(const struct sources *sources, unsigned int steps)
{
	return settings_have(&sources->given.list.stated, steps) ||
	       approx_requested(&sources->approx);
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
	if (sources->arguments.count > 1 || sources->texts.count ||
	    has_options_for(sources, SETTING_READ | SETTING_BUILD))
		return fail(
			"%s is a filter file, which is loaded alone and as it was built; give other lists and their options to `bloomwall build`",
			path);
	return 1;
}

int sources_read(struct sources *sources, struct load_request *request)
{
	const struct config_list *list = &sources->given.list;
	const struct read_options as_text = { .text = true, .force = list->read.force };
	const char *const *argument;

	if (!sources_any(sources) &&
	    has_options_for(sources, SETTING_READ | SETTING_BUILD | SETTING_LOAD))
		return fail(
			"these options apply to the lists on the command line, and there are none");
	vec_for_each(argument, &sources->given.global.allows)
		if (allowlist_read(&sources->allowlist, *argument))
			return -1;
	vec_for_each(argument, &sources->arguments) {
		const int filter = try_filter_file(sources, *argument);

		if (filter < 0 || (!filter && lists_read(&sources->lists, *argument, &list->options,
							 &list->read)))
			return -1;
	}
	if (list->options.invert)
		lists_join(&sources->lists);
	vec_for_each(argument, &sources->texts)
		if (lists_read(&sources->lists, *argument, &list->options, &as_text))
			return -1;
	if (sources->filter_file.base)
		request->filter_file = &sources->filter_file;
	else if (sources_any(sources))
		request->lists = &sources->lists;
	request->allowlist = sources->given.global.allows.count ? &sources->allowlist : NULL;
	request->approx = sources->approx;
	request->limits = list->guard;
	request->force = list->read.force;
	return 0;
}

void sources_free(struct sources *sources)
{
	vec_free(&sources->arguments);
	vec_free(&sources->texts);
	given_settings_free(&sources->given);
	lists_free(&sources->lists);
	bw_file_free(&sources->filter_file);
	allowances_free(&sources->allowlist);
}
