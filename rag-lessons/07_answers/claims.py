"""Claims to try a judge on, model-labelled. Each source has one of every kind."""

KINDS = {"shortened": True, "reworded": True, "number changed": False, "meaning reversed": False, "goes further": False}

CLAIMS = {
    "At the default settings a fresh cell lasts 14 months. The amber lamp flashes when the cell is nearly empty.": [
        "A fresh cell lasts 14 months.",
        "You get 14 months out of a new battery.",
        "A fresh cell lasts 41 months.",
        "The amber lamp flashes when the cell is fresh.",
        "At the default settings a fresh cell lasts 14 months in a freezer.",
    ],
    "A recording cannot be ended with the button. It ends after 90 days, or when the unit is placed in a cradle.": [
        "A recording ends when the unit is placed in a cradle.",
        "Pressing the button will not stop the logging.",
        "A recording ends after 30 days.",
        "A recording can be ended with the button.",
        "A recording is deleted when the unit is placed in a cradle.",
    ],
    "The Quay runs for 8 hours on its own battery, and the Rover for 50 minutes. Neither is waterproof.": [
        "The Quay runs for 8 hours on its own battery.",
        "Water can get into both devices.",
        "The Quay runs for 50 hours on its own battery.",
        "The Rover is waterproof.",
        "The Rover runs for 50 minutes on its own solar panel.",
    ],
    "送货车辆须提前 12 小时预约。没有预约的车不会被劝返，但只能等空档。": [
        "送货车辆须提前预约。",
        "没约也能来，只是得排队等着。",
        "送货车辆须提前 24 小时预约。",
        "没有预约的车会被劝返。",
        "送货车辆须提前 12 小时电话预约。",
    ],
    "年假最多可以结转 4 天，病假不能结转。结转的年假须在次年 3 月底前休完。": [
        "年假最多可以结转 4 天。",
        "今年没用完的年假，有一部分能留到明年。",
        "年假最多可以结转 3 天。",
        "病假可以结转，年假不能结转。",
        "结转的年假须在次年 3 月底前休完，否则折现。",
    ],
    "在冷冻库连续作业满 45 分钟，必须到休息室回暖。班组长负责记录进出时间。": [
        "班组长负责记录时间。",
        "冷冻库里不能一直干活，中途得出来暖和一下。",
        "在冷冻库连续作业满 90 分钟才需要回暖。",
        "班组长不负责记录进出时间。",
        "班组长负责记录进出时间和体温。",
    ],
}
