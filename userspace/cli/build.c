// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/filter_file.h"
#include "cli/sources.h"
#include "report/summary.h"
#include "report/terminal.h"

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
	static const char doc[] =
		"Compile lists to a filter file, which `load`, `test --filter` and the library take with no parsing.\v"
		"Example:\n  bloomwall build ipsum.txt spamhaus-drop.txt -o fleet.bloom";
	struct sources sources = { 0 };
	const char *output = NULL, *allow = NULL;
	struct operands lists;
	int result;

	option_text("output", "FILE", &output, "The filter file to write")->letter = 'o';
	option_text("allow", "FILE", &allow, NULL);
	options_build_sources(&sources);
	lists = options_parse(argc, argv, "LIST... -o FILE", doc);
	if (allow)
		usage_fail("a filter file holds no allowlist; give --allow to `load` or `attach`");
	sources_take(&sources, lists.at, lists.count);
	if (!output || !sources_any(&sources))
		usage_fail("it needs at least one LIST, and -o FILE");
	result = build(&sources, output);
	sources_free(&sources);
	return result ? EXIT_ERROR : EXIT_OK;
}
