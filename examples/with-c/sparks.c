/* nespc writes main.h from main.pas, with its constants, records and public names. */
#include "main.h"

static unsigned char x[SparkCount] = {40, 65, 90, 115, 140, 165, 190, 215};
static unsigned char y[SparkCount] = {10, 90, 50, 130, 30, 170, 70, 110};

void __fastcall__ move_sparks(signed char wind, unsigned char floor)
{
    unsigned char i;
    for (i = 0; i < SparkCount; ++i) {
        x[i] += wind;
        y[i] = y[i] < floor ? y[i] + 1 + i % 2 : 0;
        draw_spark(i, x[i], y[i]);
    }
}
