// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/filter_file.h"

#include <errno.h>

#include "base/file.h"
#include "client/file.h"
#include "report/terminal.h"

static int refuse(const char *path, int error)
{
	return error_fail(&terminal, "%s: %s", path, bw_file_strerror(error));
}

int filter_file_try_read(const char *path, struct bw_view *image)
{
	const int error = bw_file_read(path, image);

	if (error)
		return error == -EMEDIUMTYPE ? NOT_A_FILTER_FILE : refuse(path, error);
	return view_is_sound(image) ? 0 : refuse(path, -EBADMSG);
}

int filter_file_read(const char *path, struct bw_view *image)
{
	const int result = filter_file_try_read(path, image);

	return result == NOT_A_FILTER_FILE ? refuse(path, -EMEDIUMTYPE) : result;
}

int filter_file_write(const char *path, struct image *image)
{
	const struct bw_view view = image_view(image);
	struct replacement file;

	image_header(image)->checksum = bw_file_checksum(&view);
	if (!replacement_open(&file, path, 0666)) {
		fwrite(view.base, BW_LINE_BYTES, view.lines, file.stream);
		if (!replacement_commit(&file, true))
			return 0;
	}
	return error_fail(&terminal, "cannot write %s: %m", path);
}
