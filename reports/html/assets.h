/* The files in page/, which the build joins into these strings. */
#ifndef DC_REPORTS_HTML_ASSETS_H
#define DC_REPORTS_HTML_ASSETS_H

extern const unsigned char dc_page_style[];
extern const unsigned char dc_page_script[];

#endif
