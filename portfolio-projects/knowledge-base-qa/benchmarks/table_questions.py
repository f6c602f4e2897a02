"""Model-written questions over the public tables. Each answer is computed here, in plain Python, from the raw rows."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import mean, median
from typing import Any

from kb_qa_benchmarks.public_tables import SAVED, Row

Expected = float | str | tuple[str, ...]  # a figure, a name, or the names that tie
Case = tuple[str, Expected]
CHINESE = {name: translated for saved in SAVED for name, translated in saved.cells.items()}


def of(rows: list[Row], column: str, **equal: Any) -> list[Any]:
    kept = [row for row in rows if all(row[name] == value for name, value in equal.items())]
    return [row[column] for row in kept if row[column] is not None]


def dated(rows: list[Row], column: str, part: str) -> list[Row]:
    return [row for row in rows if part in row[column]]


def best(rows: list[Row], group: str, column: str, figure: Callable[[Any], Any], pick: Any = max) -> Any:
    groups = defaultdict(list)
    for row in rows:
        if row[column] is not None:
            groups[row[group]].append(row[column])
    return pick(groups, key=lambda name: figure(groups[name]))


def _first_round(tables: dict[str, list[Row]]) -> list[Case]:
    cars, barley, iris, stocks = (tables[name] for name in ("cars", "barley", "iris", "stocks"))
    weather, power, crimea = tables["seattle-weather"], tables["iowa-electricity"], tables["crimea"]
    airports, burtin = tables["airports"], tables["burtin"]
    return [
        ("What is the average horsepower of cars from Japan?", mean(of(cars, "Horsepower", Origin="Japan"))),
        ("How many cars have 8 cylinders?", len(of(cars, "Name", Cylinders=8))),
        ("Which car has the highest horsepower?", best(cars, "Name", "Horsepower", max)),
        ("Which car is the heaviest?", best(cars, "Name", "Weight_in_lbs", max)),
        ("How many cars have more than 200 horsepower?", len([hp for hp in of(cars, "Horsepower") if hp > 200])),
        ("Which origin has the best average miles per gallon?", best(cars, "Origin", "Miles_per_Gallon", mean)),
        ("What is the displacement of the buick skylark 320?", of(cars, "Displacement", Name="buick skylark 320")[0]),
        ("What is the median weight of European cars?", median(of(cars, "Weight_in_lbs", Origin="Europe"))),
        ("What was the total barley yield?", sum(of(barley, "yield"))),
        ("What was the total yield at Waseca in 1931?", sum(of(barley, "yield", site="Waseca", year=1931))),
        ("Which variety had the highest average yield?", best(barley, "variety", "yield", mean)),
        ("What did Trebi yield at Morris in 1932?", of(barley, "yield", variety="Trebi", site="Morris", year=1932)[0]),
        ("How many different varieties are there?", len(set(of(barley, "variety")))),
        (
            "What is the difference in total yield between Crookston and Duluth?",
            sum(of(barley, "yield", site="Crookston")) - sum(of(barley, "yield", site="Duluth")),
        ),
        ("How much precipitation was there in 2014?", sum(of(dated(weather, "date", "2014"), "precipitation"))),
        ("On how many days was the weather snow?", len(of(weather, "date", weather="snow"))),
        ("What was the highest temp_max in 2013?", max(of(dated(weather, "date", "2013"), "temp_max"))),
        ("What was the lowest minimum temperature?", min(of(weather, "temp_min"))),
        ("Which day had the most precipitation?", best(weather, "date", "precipitation", max)),
        ("What was the average wind in March 2015?", mean(of(dated(weather, "date", "2015/03"), "wind"))),
        ("What was the wind on 4 July 2012?", of(weather, "wind", date="2012/07/04")[0]),
        ("What is the total net generation from Renewables?", sum(of(power, "net_generation", source="Renewables"))),
        ("What is the total net generation in Iowa?", sum(of(power, "net_generation"))),
        ("Which source had the lowest total net generation?", best(power, "source", "net_generation", sum, min)),
        (
            "By how much did net generation from Renewables grow from 2001 to 2017?",
            of(power, "net_generation", source="Renewables")[-1] - of(power, "net_generation", source="Renewables")[0],
        ),
        ("What was the highest price of AAPL stock?", max(of(stocks, "price", symbol="AAPL"))),
        ("What was the average price of IBM in 2005?", mean(of(dated(stocks, "date", "2005"), "price", symbol="IBM"))),
        ("Which symbol has the lowest average price?", best(stocks, "symbol", "price", mean, min)),
        ("How many airports are in TX?", len(of(airports, "name", state="TX"))),
        ("Which state has the most airports?", Counter(of(airports, "state")).most_common(1)[0][0]),
        ("What is the latitude of SEA?", of(airports, "latitude", iata="SEA")[0]),
        ("In which city is the airport ORD?", of(airports, "city", iata="ORD")[0]),
        ("How many died of disease in total in the Crimea?", sum(of(crimea, "disease"))),
        ("What is the sum of wounds in 1855?", sum(of(dated(crimea, "date", "1855"), "wounds"))),
        ("Which bacteria has the highest Streptomycin value?", best(burtin, "Bacteria", "Streptomycin", max)),
        ("How many bacteria have a negative Gram staining?", len(of(burtin, "Bacteria", Gram_Staining="negative"))),
        ("山鸢尾的平均花瓣长度是多少？", mean(of(iris, "petalLength", species="setosa"))),
        ("花萼宽度的最大值是多少？", max(of(iris, "sepalWidth"))),
        ("哪个品种的平均花萼长度最大？", CHINESE[best(iris, "species", "sepalLength", mean)]),
        ("花瓣长度超过5的有多少条？", len([length for length in of(iris, "petalLength") if length > 5])),
        ("一共有几个品种？", len(set(of(iris, "species")))),
        (
            "变色鸢尾和山鸢尾的平均花瓣宽度相差多少？",
            mean(of(iris, "petalWidth", species="versicolor")) - mean(of(iris, "petalWidth", species="setosa")),
        ),
        ("日本产的汽车有多少辆？", len(of(cars, "Name", Origin="Japan"))),
        ("欧洲汽车的平均重量是多少？", mean(of(cars, "Weight_in_lbs", Origin="Europe"))),
        ("哪款车型的马力最大？", best(cars, "Name", "Horsepower", max)),
        ("气缸数为6的汽车平均马力是多少？", mean(of(cars, "Horsepower", Cylinders=6))),
        ("重量在4000磅以上的汽车有几辆？", len([each for each in of(cars, "Weight_in_lbs") if each >= 4000])),
        ("2012年的总降水量是多少？", sum(of(dated(weather, "date", "2012"), "precipitation"))),
        ("天气为雾的有多少天？", len(of(weather, "date", weather="fog"))),
        ("哪一天的风速最大？", best(weather, "date", "wind", max)),
        ("2014年7月的平均最高气温是多少？", mean(of(dated(weather, "date", "2014/07"), "temp_max"))),
        ("2013年1月1日的最低气温是多少？", of(weather, "temp_min", date="2013/01/01")[0]),
        ("核能的发电量一共是多少？", sum(of(power, "net_generation", source="Nuclear Energy"))),
        (
            "2010年化石燃料的发电量是多少？",
            of(dated(power, "year", "2010"), "net_generation", source="Fossil Fuels")[0],
        ),
        ("哪种能源的总发电量最高？", CHINESE[best(power, "source", "net_generation", sum)]),
        ("2017年的总发电量是多少？", sum(of(dated(power, "year", "2017"), "net_generation"))),
    ]


def _second_round(tables: dict[str, list[Row]]) -> list[Case]:
    cars, barley, iris, stocks = (tables[name] for name in ("cars", "barley", "iris", "stocks"))
    weather, power, crimea = tables["seattle-weather"], tables["iowa-electricity"], tables["crimea"]
    airports, burtin = tables["airports"], tables["burtin"]
    rainy = [row for row in weather if row["weather"] == "rain"]
    return [
        ("What's the mean acceleration for 4 cylinder cars?", mean(of(cars, "Acceleration", Cylinders=4))),
        ("Count the cars made in Europe.", len(of(cars, "Name", Origin="Europe"))),
        ("Which car gets the most miles per gallon?", best(cars, "Name", "Miles_per_Gallon", max)),
        ("What is the smallest displacement among cars from the USA?", min(of(cars, "Displacement", Origin="USA"))),
        ("How many cars weigh less than 2,000 lbs?", len([each for each in of(cars, "Weight_in_lbs") if each < 2000])),
        ("Average horsepower in 1975?", mean(of(dated(cars, "Year", "1975"), "Horsepower"))),
        ("Which site produced the lowest total yield?", best(barley, "site", "yield", sum, min)),
        ("Add up the yield of Glabron.", sum(of(barley, "yield", variety="Glabron"))),
        ("What was the best yield recorded at Grand Rapids?", max(of(barley, "yield", site="Grand Rapids"))),
        (
            "How much lower was the total yield in 1932 than in 1931?",
            sum(of(barley, "yield", year=1931)) - sum(of(barley, "yield", year=1932)),
        ),
        ("How many days had wind above 7?", len([wind for wind in of(weather, "wind") if wind > 7])),
        (
            "How much rain fell in Seattle in November 2015?",
            sum(of(dated(weather, "date", "2015/11"), "precipitation")),
        ),
        ("What was the weather on 2014-12-25?", of(weather, "weather", date="2014/12/25")[0]),
        ("Median precipitation on rain days", median(of(rainy, "precipitation"))),
        ("When was temp_min at its lowest?", best(weather, "date", "temp_min", min, min)),
        (
            "What was the peak net generation for Nuclear Energy?",
            max(of(power, "net_generation", source="Nuclear Energy")),
        ),
        (
            "What share of net generation came from Fossil Fuels?",
            round(100 * sum(of(power, "net_generation", source="Fossil Fuels")) / sum(of(power, "net_generation")), 2),
        ),
        ("What was the MSFT price on 1 March 2003?", of(stocks, "price", symbol="MSFT", date="Mar 1 2003")[0]),
        ("What is the lowest price that GOOG ever had?", min(of(stocks, "price", symbol="GOOG"))),
        ("How many airports does the state of FL have?", len(of(airports, "name", state="FL"))),
        ("Which airport is furthest north?", best(airports, "name", "latitude", max)),
        ("What is the name of the airport with iata code BOS?", of(airports, "name", iata="BOS")[0]),
        ("What was the highest figure for disease?", max(of(crimea, "disease"))),
        (
            "What is the Penicillin value for Bacillus anthracis?",
            of(burtin, "Penicillin", Bacteria="Bacillus anthracis")[0],
        ),
        ("维吉尼亚鸢尾的花瓣宽度最小是多少？", min(of(iris, "petalWidth", species="virginica"))),
        ("请计算所有样本花萼长度的总和。", sum(of(iris, "sepalLength"))),
        ("花萼宽度小于3的山鸢尾有几株？", len([each for each in of(iris, "sepalWidth", species="setosa") if each < 3])),
        ("平均花瓣长度最短的品种是哪一个？", CHINESE[best(iris, "species", "petalLength", mean, min)]),
        ("美国车的马力中位数是多少？", median(of(cars, "Horsepower", Origin="USA"))),
        ("哪个产地的车最多？", CHINESE[Counter(of(cars, "Origin")).most_common(1)[0][0]]),
        ("最重的车型是哪款？", best(cars, "Name", "Weight_in_lbs", max)),
        ("马力不低于150的汽车有多少辆？", len([each for each in of(cars, "Horsepower") if each >= 150])),
        ("2015年下雪的天数是多少？", len(of(dated(weather, "date", "2015"), "date", weather="snow"))),
        ("晴天的平均风速是多少？", mean(of(weather, "wind", weather="sun"))),
        ("2013年最高气温最高达到多少度？", max(of(dated(weather, "date", "2013"), "temp_max"))),
        ("2012年10月一共有多少降水量？", sum(of(dated(weather, "date", "2012/10"), "precipitation"))),
        ("可再生能源的平均发电量是多少？", mean(of(power, "net_generation", source="Renewables"))),
        (
            "化石燃料的总发电量比核能多多少？",
            sum(of(power, "net_generation", source="Fossil Fuels"))
            - sum(of(power, "net_generation", source="Nuclear Energy")),
        ),
        (
            "2005年到2007年的发电量合计是多少？",
            sum(row["net_generation"] for row in power if "2005" <= row["year"] < "2008"),
        ),
        (
            "核能发电量最低是哪一年？",
            min((row for row in power if row["source"] == "Nuclear Energy"), key=_generation)["year"][:4],
        ),
    ]


def _generation(row: Row) -> float:
    return float(row["net_generation"])


def development(tables: dict[str, list[Row]]) -> list[Case]:
    """The questions that the rules were worked on with."""
    return _first_round(tables) + _second_round(tables)


def held_out(tables: dict[str, list[Row]]) -> list[Case]:
    """Written once the rules were done. Nothing was changed to suit them."""
    cars, barley, iris, stocks = (tables[name] for name in ("cars", "barley", "iris", "stocks"))
    weather, power, crimea = tables["seattle-weather"], tables["iowa-electricity"], tables["crimea"]
    airports, burtin = tables["airports"], tables["burtin"]
    in_2015, japanese = dated(weather, "date", "2015"), [row for row in cars if row["Origin"] == "Japan"]
    nuclear = of(power, "net_generation", source="Nuclear Energy")
    return [
        ("What is the top horsepower of any Japanese car?", max(of(japanese, "Horsepower"))),
        (
            "How many cars have an acceleration of at least 20?",
            len([each for each in of(cars, "Acceleration") if each >= 20]),
        ),
        ("Give me the average weight for cars with 6 cylinders.", mean(of(cars, "Weight_in_lbs", Cylinders=6))),
        (
            "Which car has the largest displacement in Japan?",
            tuple(of(japanese, "Name", Displacement=max(of(japanese, "Displacement")))),
        ),
        ("How many cars are not from the USA?", len(cars) - len(of(cars, "Name", Origin="USA"))),
        ("What is the mean yield of Velvet in 1932?", mean(of(barley, "yield", variety="Velvet", year=1932))),
        ("Which site has the highest average yield?", best(barley, "site", "yield", mean)),
        ("How many sites are in the barley table?", len(set(of(barley, "site")))),
        (
            "Sum the yield for Morris and Duluth.",
            sum(of(barley, "yield", site="Morris") + of(barley, "yield", site="Duluth")),
        ),
        ("How many fog days were there in 2015?", len(of(in_2015, "date", weather="fog"))),
        ("What was the wettest day's precipitation in 2015?", max(of(in_2015, "precipitation"))),
        ("How many days had a temp_min below 0?", len([each for each in of(weather, "temp_min") if each < 0])),
        ("Average temp_max for August 2013", mean(of(dated(weather, "date", "2013/08"), "temp_max"))),
        ("Which weather has the highest average wind?", best(weather, "weather", "wind", mean)),
        ("How much net generation did Nuclear Energy have in 2009?", nuclear[8]),
        (
            "What was the total net generation after 2015?",
            sum(row["net_generation"] for row in power if row["year"] > "2016"),
        ),
        ("What is the median price of AMZN?", median(of(stocks, "price", symbol="AMZN"))),
        (
            "When did IBM have its highest price?",
            best([row for row in stocks if row["symbol"] == "IBM"], "date", "price", max),
        ),
        ("How many airports are there in Houston?", len(of(airports, "name", city="Houston"))),
        ("What state is DEN in?", of(airports, "state", iata="DEN")[0]),
        ("What is the lowest longitude of any airport?", min(of(airports, "longitude"))),
        ("Total of disease in 1854 in the Crimea", sum(of(dated(crimea, "date", "1854"), "disease"))),
        ("What is the average of wounds?", mean(of(crimea, "wounds"))),
        ("Which bacteria has the highest Neomycin?", best(burtin, "Bacteria", "Neomycin", max)),
        ("变色鸢尾的花萼长度中位数是多少？", median(of(iris, "sepalLength", species="versicolor"))),
        ("花瓣宽度大于等于2的样本有多少个？", len([each for each in of(iris, "petalWidth") if each >= 2])),
        ("哪个品种的平均花萼宽度最大？", CHINESE[best(iris, "species", "sepalWidth", mean)]),
        ("山鸢尾最长的花瓣长度是多少？", max(of(iris, "petalLength", species="setosa"))),
        ("产地是欧洲的车有几辆？", len(of(cars, "Name", Origin="Europe"))),
        ("日本汽车的最大重量是多少磅？", max(of(japanese, "Weight_in_lbs"))),
        ("美国和日本的平均马力差多少？", mean(of(cars, "Horsepower", Origin="USA")) - mean(of(japanese, "Horsepower"))),
        ("8缸车的平均重量是多少？", mean(of(cars, "Weight_in_lbs", Cylinders=8))),
        ("2015年的平均风速是多少？", mean(of(in_2015, "wind"))),
        ("最高气温超过30度的有多少天？", len([each for each in of(weather, "temp_max") if each > 30])),
        ("2012年2月29日的降水量是多少？", of(weather, "precipitation", date="2012/02/29")[0]),
        ("降水量最多的是哪一天？", best(weather, "date", "precipitation", max)),
        (
            "2014年上半年的降水量合计是多少？",
            sum(row["precipitation"] for row in weather if "2014" < row["date"] < "2014/07"),
        ),
        ("核能发电量的最大值是多少？", max(nuclear)),
        (
            "2016年哪种能源的发电量最少？",
            CHINESE[best(dated(power, "year", "2016"), "source", "net_generation", sum, min)],
        ),
        ("核能2017年的发电量比2001年多多少？", nuclear[-1] - nuclear[0]),
    ]
