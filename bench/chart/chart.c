// Draws the ratios in a benchmark's JSON as an SVG: `bench_chart <bench.json >chart.svg`.
#include <cjson/cJSON.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In pixels. The scale is logarithmic, so twice as fast and half as fast look equally far from 1.
enum {
    WIDTH = 760,
    TOP = 56,
    ROW = 20,
    LABELS = 150,
    ONE = 390,
    DOUBLING = 90,
    MOST_DOUBLINGS = 2
};

static const char *text_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    // Only the driver's own plain names are expected, and anything else could break the markup.
    if (!text || strpbrk(text, "<>&"))
        errx(EXIT_FAILURE, "\"%s\" is missing, or is not a plain name", key);
    return text;
}

static double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

// The first subject that has both a ratio and a target: tarn's usual form.
static const cJSON *headline(const cJSON *workload)
{
    const cJSON *subject;
    cJSON_ArrayForEach (subject, cJSON_GetObjectItem(workload, "subjects")) {
        if (number_of(subject, "ratio") > 0 && number_of(subject, "target") > 0)
            return subject;
    }
    return NULL;
}

static double x_of(double ratio)
{
    return ONE + DOUBLING * fmin(fmax(log2(ratio), -MOST_DOUBLINGS - 0.5), MOST_DOUBLINGS + 0.5);
}

static void draw_row(const cJSON *workload, const cJSON *subject, int y)
{
    double ratio = number_of(subject, "ratio");
    double x = x_of(ratio);
    printf("<text x='%d' y='%d' text-anchor='end'>%s/%s</text>\n", LABELS, y + 12,
           text_of(workload, "suite"), text_of(workload, "name"));
    printf("<rect x='%.1f' y='%d' width='%.1f' height='14' fill='%s'/>\n", fmin(x, ONE), y + 1,
           fabs(x - ONE), ratio < 1 ? "#c96a3b" : "#2f7fa8");
    printf("<path d='M%.1f %dv16' stroke='#111' stroke-width='2'/>\n",
           x_of(number_of(subject, "target")), y);
    printf("<text x='%d' y='%d'>%.2f× %s</text>\n", ONE + DOUBLING * MOST_DOUBLINGS + 52, y + 12,
           ratio, text_of(subject, "peer"));
}

static void draw(const cJSON *workloads)
{
    const cJSON *workload;
    int bottom = TOP;
    cJSON_ArrayForEach (workload, workloads)
        bottom += headline(workload) ? ROW : 0;
    printf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
           "font-family='sans-serif' font-size='12'>\n"
           "<rect width='100%%' height='100%%' fill='#fff'/>\n"
           "<text x='12' y='22' font-size='14'>The best peer's time over tarn's. Right of 1× is "
           "faster; the mark is the target.</text>\n",
           WIDTH + 20, bottom + 10);
    for (int doublings = -MOST_DOUBLINGS; doublings <= MOST_DOUBLINGS; doublings++)
        printf("<path d='M%d %dV%d' stroke='#ccc'/><text x='%d' y='%d' "
               "text-anchor='middle'>%g×</text>\n",
               ONE + DOUBLING * doublings, TOP - 4, bottom, ONE + DOUBLING * doublings, TOP - 10,
               exp2(doublings));
    int y = TOP;
    cJSON_ArrayForEach (workload, workloads) {
        if (headline(workload)) {
            draw_row(workload, headline(workload), y);
            y += ROW;
        }
    }
    puts("</svg>");
}

int main(void)
{
    char *text = NULL;
    size_t size = 0;
    cJSON *json = getdelim(&text, &size, '\0', stdin) > 0 ? cJSON_Parse(text) : NULL;
    free(text);
    if (!cJSON_IsArray(cJSON_GetObjectItem(json, "workloads")))
        errx(EXIT_FAILURE, "the input is not the JSON that the benchmarks write");
    draw(cJSON_GetObjectItem(json, "workloads"));
    cJSON_Delete(json);
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
