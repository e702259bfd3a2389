// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/filter_file.h"
#include "cli/sources.h"
#include "report/summary.h"
#include "report/terminal.h"

#define KEY_ALLOW 0x100

struct arguments {
	struct sources sources;
	const char *output;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->sources;
		return 0;
	case 'o':
		arguments->output = argument;
		return 0;
	case KEY_ALLOW:
		argp_error(state,
			   "a filter file holds no allowlist; give --allow to `load` or `attach`");
		return 0;
	case ARGP_KEY_ARG:
		sources_add(&arguments->sources, argument);
		return 0;
	case ARGP_KEY_END:
		if (!arguments->output || !sources_any(&arguments->sources))
			argp_error(state, "it needs at least one LIST, and -o FILE");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int build(struct sources *sources, const char *output)
{
	AUTO_IMAGE struct image image = { 0 };
	struct load_request request = { 0 };
	struct build_notes notes;
	struct bw_view view;

	if (sources_read(sources, &request))
		return -1;
	if (!request.lists)
		return error_fail(&terminal,
				  "that is a filter file already; give `build` the lists");
	if (image_build(&image, request.lists, &request.approx, &notes, &terminal) ||
	    filter_file_write(output, &image))
		return -1;
	view = image_view(&image);
	report("wrote %s: %zu list%s in %s", output, request.lists->count,
	       plural(request.lists->count), bytes_format((size_t)view.lines * BW_LINE_BYTES).text);
	summary_cautions(&view, &notes, NULL, false);
	return 0;
}

int command_build(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "output", 'o', "FILE", 0, "The filter file to write", 0 },
		{ "allow", KEY_ALLOW, "FILE", OPTION_HIDDEN, NULL, 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &build_sources_argp }, { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse,
		.args_doc = "LIST... -o FILE",
		.doc = "Compile lists to a filter file, which `load`, `test --filter` and the library take with no parsing.\v"
		       "Example:\n  bloomwall build ipsum.txt spamhaus-drop.txt -o fleet.bloom",
		.children = children,
	};
	struct arguments arguments = { 0 };
	int result;

	options_parse(&argp, argc, argv, 0, NULL, &arguments);
	result = build(&arguments.sources, arguments.output);
	sources_free(&arguments.sources);
	return result ? EXIT_ERROR : EXIT_OK;
}
